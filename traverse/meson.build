traverse_sources = []
traverse_sources += custom_target(
  input: files(
    'command_path.cc',
    'findings_baseline.cc',
    'report.cc',
    'traverse.cc',
    'witness_files.cc',
  ),
  kwargs: unit,
)
traverse_libraries = [xxhash_dep]
subdir('analysis')
subdir('cluster')
subdir('search')
subdir('seek')
subdir('space')
subdir('store')

traverse_lib = static_library(
  'lockstep_traverse',
  traverse_sources,
  dependencies: [replay_dep, traverse_libraries],
)
traverse_dep = declare_dependency(link_with: traverse_lib, dependencies: [replay_dep])
