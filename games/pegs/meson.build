games_sources += files('game.cc')
rules_sources += files('game.cc')
