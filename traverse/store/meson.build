traverse_sources += custom_target(
  input: files(
    'byte_log.cc',
    'disk_index.cc',
    'disk_store.cc',
    'edge_store.cc',
    'memory_store.cc',
    'message_buffer.cc',
    'node_table.cc',
    'record_layout.cc',
    'shard_arrays.cc',
    'state_codec.cc',
    'state_files.cc',
    'state_table.cc',
    'word_tree.cc',
  ),
  kwargs: unit,
)
