oracle_cold_sources += custom_target(input: files('file_kind.cc', 'starting_profile.cc'), kwargs: unit)
