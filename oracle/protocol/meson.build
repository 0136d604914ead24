oracle_sources += custom_target(
  input: files(
    'command_file.cc',
    'decode.cc',
    'encode.cc',
    'messages.cc',
    'server.cc',
  ),
  kwargs: unit,
)
