traverse_sources += custom_target(
  input: files(
    'analysis.cc',
    'back_edges.cc',
    'conclusions.cc',
    'outcomes.cc',
    'paths.cc',
    'softlocks.cc',
    'unused_commands.cc',
  ),
  kwargs: unit,
)
