verify_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
verify_libraries = [xxhash_dep]
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

verify_lib = static_library(
  'lockstep_verify',
  verify_sources,
  dependencies: [traverse_dep, evidence_dep, verify_libraries],
)
verify_dep = declare_dependency(link_with: verify_lib, dependencies: [traverse_dep, evidence_dep])
