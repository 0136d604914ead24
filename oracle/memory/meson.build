oracle_sources += custom_target(
  input: files(
    'address.cc',
    'condition.cc',
    'memory.cc',
    'number_type.cc',
    'scalar.cc',
    'value_map.cc',
    'value_tree.cc',
    'watch.cc',
  ),
  kwargs: unit,
)
