replay_sources += custom_target(
  input: files('constant_values.cc', 'recorder.cc', 'trace_reader.cc'),
  kwargs: unit,
)
