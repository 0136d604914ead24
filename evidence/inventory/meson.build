if not features['certification']
  subdir_done()
endif

evidence_sources += custom_target(
  input: files(
    'hashed_copy.cc',
    'inventory.cc',
    'inventory_format.cc',
    'vault.cc',
  ),
  kwargs: unit,
)
