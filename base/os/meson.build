base_sources += custom_target(
  input: files(
    'call_guard.cc',
    'fatal.cc',
    'file.cc',
    'interrupt.cc',
    'library.cc',
    'process.cc',
    'socket.cc',
    'waiter.cc',
    'workers.cc',
  ),
  kwargs: unit,
)
