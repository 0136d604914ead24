oracle_sources += custom_target(input: files('fresh_process.cc', 'remote_adapter.cc'), kwargs: unit)
