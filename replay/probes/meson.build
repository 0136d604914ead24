replay_sources += custom_target(input: files('reference_run.cc', 'restore_probe.cc'), kwargs: unit)
