replay_sources += custom_target(input: files('command_sources.cc', 'cursor.cc'), kwargs: unit)
