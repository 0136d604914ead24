if not features['certification']
  subdir_done()
endif

evidence_sources += custom_target(
  input: files(
    'formula.cc',
    'ledger.cc',
    'signature.cc',
  ),
  kwargs: unit,
)
