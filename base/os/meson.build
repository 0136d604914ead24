base_sources += custom_target(
  input: files(
    'file.cc',
    'interrupt.cc',
    'process.cc',
    'socket.cc',
    'waiter.cc',
    'workers.cc',
  ),
  kwargs: unit,
)
