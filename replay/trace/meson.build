replay_sources += custom_target(
  input: files('changes.cc', 'constant_values.cc', 'recorder.cc', 'trace_reader.cc'),
  kwargs: unit,
)
