replay_cold_sources += custom_target(
  input: files(
    'finding.cc',
    'hidden_state.cc',
    'legal.cc',
    'reference_run.cc',
    'repetition.cc',
    'restores.cc',
  ),
  kwargs: unit,
)
