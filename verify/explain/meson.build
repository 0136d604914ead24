if not features['native']
  subdir_done()
endif

verify_sources += custom_target(
  input: files(
    'c_values.cc',
    'call_comparison.cc',
    'explain.cc',
    'model_host.cc',
    'model_origin.cc',
    'program_comparison.cc',
    'program_origin.cc',
    'side.cc',
    'step_log.cc',
    'suspects.cc',
  ),
  kwargs: unit,
)
