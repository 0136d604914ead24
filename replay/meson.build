replay_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
replay_libraries = [simdjson_dep]
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

replay_lib = static_library(
  'lockstep_replay',
  replay_sources,
  dependencies: [oracle_dep, replay_libraries],
)
replay_dep = declare_dependency(link_with: replay_lib, dependencies: [oracle_dep])
