if not features['certification']
  subdir_done()
endif

evidence_sources += custom_target(
  input: files(
    'hashed_copy.cc',
    'inventory.cc',
    'vault.cc',
  ),
  kwargs: unit,
)
