games_sources += files('game.cc')
games_cold_sources += custom_target(
  input: files(
    'description.cc',
    'importer.cc',
    'load.cc',
  ),
  kwargs: unit,
)
rules_sources += files('game.cc')
