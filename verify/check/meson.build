verify_sources += custom_target(
  input: files(
    'check.cc',
    'input_arrival.cc',
    'model_checks.cc',
    'model_play.cc',
    'model_splices.cc',
    'session_checks.cc',
  ),
  kwargs: unit,
)
