oracle_sources += custom_target(
  input: files(
    'launch.cc',
    'open.cc',
    'packet_link.cc',
    'registers.cc',
    'remote_memory.cc',
    'remote_target.cc',
  ),
  kwargs: unit,
)
