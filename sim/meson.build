# Sources that must hold no floating point; games add their rules.
rules_sources = []
sim_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
sim_libraries = []
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

sim_lib = static_library(
  'lockstep_sim',
  sim_sources,
  dependencies: [canonical_dep, sim_libraries],
)
sim_dep = declare_dependency(link_with: sim_lib, dependencies: [canonical_dep])
