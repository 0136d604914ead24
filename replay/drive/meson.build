replay_sources += custom_target(input: files('command_sources.cc'), kwargs: unit)
