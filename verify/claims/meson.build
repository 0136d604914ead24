if not features['certification']
  subdir_done()
endif

verify_sources += custom_target(
  input: files(
    'citations.cc',
    'claim_check.cc',
    'derivations.cc',
    'trace_citations.cc',
  ),
  kwargs: unit,
)
