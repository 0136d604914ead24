if not features['native']
  subdir_done()
endif

oracle_sources += custom_target(
  input: files(
    'back_end.cc',
    'emulation.cc',
    'forking.cc',
    'native_debuggee.cc',
    'process_memory.cc',
    'thread.cc',
    'tracer.cc',
    'tracer_thread.cc',
  ),
  kwargs: unit,
)
oracle_cold_sources += custom_target(
  input: files('call_values.cc', 'step_recorder.cc', 'unwinder.cc', 'write_watch.cc'),
  kwargs: unit + {'output': 'recorder_unit.cc'},
)
