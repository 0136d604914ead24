games_sources += files('game.cc')
games_cold_sources += custom_target(
  input: files(
    'description.cc',
    'importer.cc',
    'installation.cc',
  ),
  kwargs: unit,
)
rules_sources += files('game.cc')
