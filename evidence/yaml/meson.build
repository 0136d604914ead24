if not features['certification']
  subdir_done()
endif

evidence_sources += custom_target(input: files('yaml_reader.cc', 'yaml_writer.cc'), kwargs: unit)
evidence_libraries += [yaml_dep]
