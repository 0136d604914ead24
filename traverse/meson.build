traverse_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
traverse_libraries = [xxhash_dep]
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

traverse_lib = static_library(
  'lockstep_traverse',
  traverse_sources,
  dependencies: [replay_dep, traverse_libraries],
)
traverse_dep = declare_dependency(link_with: traverse_lib, dependencies: [replay_dep])
