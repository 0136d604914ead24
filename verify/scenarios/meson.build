verify_sources += custom_target(input: files('scenario_batch.cc', 'scenario_choice.cc'), kwargs: unit)
