traverse_sources += custom_target(
  input: files(
    'data_file.cc',
    'disk_store.cc',
    'mapping.cc',
    'memory_store.cc',
    'message_buffer.cc',
    'record_layout.cc',
    'shard_arrays.cc',
    'state_files.cc',
    'state_table.cc',
  ),
  kwargs: unit,
)
