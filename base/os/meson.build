base_sources += custom_target(
  input: files(
    'call_guard.cc',
    'fatal.cc',
    'file.cc',
    'file_watch.cc',
    'interrupt.cc',
    'library.cc',
    'pattern.cc',
    'process.cc',
    'reaper.cc',
    'socket.cc',
    'stack.cc',
    'threads.cc',
    'waiter.cc',
    'workers.cc',
  ),
  kwargs: unit,
)
