replay_sources += custom_target(input: files('recorder.cc', 'trace_reader.cc'), kwargs: unit)
