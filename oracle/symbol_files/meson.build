oracle_cold_sources += custom_target(
  input: files(
    'console_memory.cc',
    'label_lists.cc',
    'ld65_debug.cc',
    'linker_maps.cc',
    'symbol_file.cc',
    'watch_list.cc',
  ),
  kwargs: unit,
)
