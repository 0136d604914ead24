oracle_sources += custom_target(
  input: files(
    'action_text.cc',
    'compiled_game.cc',
    'game_description.cc',
    'game_input.cc',
    'model.cc',
    'model_adapter.cc',
    'model_failure.cc',
    'model_replies.cc',
    'model_save.cc',
  ),
  kwargs: unit,
)
