oracle_cold_sources += custom_target(
  input: files(
    'back_end.cc',
    'connection.cc',
    'packet_link.cc',
    'registers.cc',
    'remote_memory.cc',
    'remote_target.cc',
    'stub_debuggee.cc',
  ),
  kwargs: unit,
)
oracle_libraries += [pugixml_dep]
