evidence_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
evidence_libraries = []
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

evidence_lib = static_library(
  'lockstep_evidence',
  evidence_sources,
  dependencies: [canonical_dep, evidence_libraries],
)
evidence_dep = declare_dependency(link_with: evidence_lib, dependencies: [canonical_dep])
