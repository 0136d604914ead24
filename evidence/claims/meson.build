if not features['certification']
  subdir_done()
endif

evidence_sources += files(
  'formula.cc',
  'ledger.cc',
  'signature.cc',
)
