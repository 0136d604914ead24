traverse_sources += custom_target(
  input: files(
    'archive.cc',
    'cursor_player.cc',
    'dive.cc',
    'field_survey.cc',
    'gauge.cc',
    'guide.cc',
    'model_player.cc',
    'moves.cc',
    'playout.cc',
    'save_cache.cc',
    'seek.cc',
    'seek_state.cc',
    'shorten.cc',
  ),
  kwargs: unit,
)
