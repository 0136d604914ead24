tactics_maps = custom_target(
  input: files(
    'maps/campaign.json',
    'maps/map01-north-east.json',
    'maps/map02-motor-pool.json',
    'maps/map03-barracks.json',
    'maps/map04-pump-house.json',
    'maps/map05-citadel.json',
  ),
  output: 'tactics_maps.cc',
  command: [embed, 'tactics_maps', '@OUTPUT@', meson.current_source_dir(), '@INPUT@'],
)
tactics_rules = files('game.cc', 'level.cc', 'search.cc')

games_sources += [tactics_rules, tactics_maps]
games_cold_sources += custom_target(
  input: files(
    'description.cc',
    'map_file.cc',
    'picture.cc',
  ),
  kwargs: unit,
)
rules_sources += tactics_rules
