games_cold_sources += files('starter.cc')
games_cold_sources += custom_target(
  input: files(
    '../../sdk/python/lockstep_runtime.py',
    'templates/all/README.md',
    'templates/all/gitignore',
    'templates/all/commands.jsonl',
    'templates/c/game.c',
    'templates/c/meson.build',
    'templates/compiled/traces/win.jsonl',
    'templates/cpp/game.cc',
    'templates/cpp/game.h',
    'templates/cpp/meson.build',
    'templates/cpp/test.cc',
    'templates/python/game.py',
    'templates/python/test_game.py',
    'templates/python/traces/win.jsonl',
  ),
  output: 'templates.cc',
  command: [embed, 'starter_templates', '@OUTPUT@', meson.project_source_root(), '@INPUT@'],
)
