oracle_sources += custom_target(
  input: files(
    'address.cc',
    'address_parser.cc',
    'c_type.cc',
    'condition.cc',
    'map_context.cc',
    'memory.cc',
    'number_type.cc',
    'scalar.cc',
    'symbol_table.cc',
    'value_map.cc',
    'value_tree.cc',
    'value_tree_c.cc',
    'value_tree_places.cc',
    'watch.cc',
  ),
  kwargs: unit,
)
