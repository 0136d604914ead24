traverse_sources += custom_target(
  input: files(
    'byte_log.cc',
    'data_file.cc',
    'disk_index.cc',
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
