if not features['certification']
  subdir_done()
endif

verify_sources += files(
  'citations.cc',
  'claim_check.cc',
  'derivations.cc',
  'trace_citations.cc',
)
