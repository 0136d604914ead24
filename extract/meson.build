extract_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
extract_libraries = []
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

extract_lib = static_library(
  'lockstep_extract',
  extract_sources,
  dependencies: [evidence_dep, extract_libraries],
)
extract_dep = declare_dependency(link_with: extract_lib, dependencies: [evidence_dep])
