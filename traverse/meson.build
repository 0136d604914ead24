traverse_sources = []
traverse_sources += custom_target(
  input: files(
    'back_edges.cc',
    'chart.cc',
    'checkpoint.cc',
    'cluster.cc',
    'compiled_subject.cc',
    'conclusions.cc',
    'crew.cc',
    'data_file.cc',
    'disk_store.cc',
    'external_space.cc',
    'external_subject.cc',
    'fates.cc',
    'findings_baseline.cc',
    'level_builder.cc',
    'mail.cc',
    'manifest.cc',
    'mapping.cc',
    'memory_plan.cc',
    'memory_store.cc',
    'model_space.cc',
    'paths.cc',
    'pilot.cc',
    'record.cc',
    'report.cc',
    'search.cc',
    'shard_arrays.cc',
    'softlocks.cc',
    'spool.cc',
    'state_files.cc',
    'state_graph.cc',
    'state_table.cc',
    'thread_pool.cc',
    'traverse.cc',
    'witness_files.cc',
  ),
  kwargs: unit,
)
traverse_libraries = [xxhash_dep]
subdir('mpi')

traverse_lib = static_library(
  'lockstep_traverse',
  traverse_sources,
  dependencies: [replay_dep, traverse_libraries],
)
traverse_dep = declare_dependency(link_with: traverse_lib, dependencies: [replay_dep])
