replay_sources += custom_target(input: files('comparison_gaps.cc', 'divergence.cc'), kwargs: unit)
