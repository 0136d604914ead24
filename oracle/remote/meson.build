oracle_sources += custom_target(input: files('remote_adapter.cc'), kwargs: unit)
