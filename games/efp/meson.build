games_sources += files('description.cc', 'game.cc', 'importer.cc', 'load.cc')
rules_sources += files('game.cc')
