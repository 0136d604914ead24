traverse_sources += custom_target(
  input: files(
    'checkpoint.cc',
    'checkpoint_files.cc',
    'checkpoint_manifest.cc',
    'compression.cc',
    'context.cc',
    'level_builder.cc',
    'levels.cc',
    'memory_plan.cc',
    'sealed_format.cc',
    'search.cc',
    'state_graph.cc',
  ),
  kwargs: unit,
)
