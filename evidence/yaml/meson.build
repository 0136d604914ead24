if not features['certification']
  subdir_done()
endif

evidence_sources += files(
  'yaml_reader.cc',
  'yaml_writer.cc',
)
evidence_libraries += [yaml_dep]
