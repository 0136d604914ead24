rules_sources += files('instances.cc')
