replay_sources += custom_target(
  input: files(
    'comparison.cc',
    'comparison_gaps.cc',
    'element_mask.cc',
    'field_mask.cc',
    'reply_keys.cc',
    'shift_detector.cc',
    'verdict.cc',
  ),
  kwargs: unit,
)
