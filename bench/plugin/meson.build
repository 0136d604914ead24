shared_module(
  'hanoi',
  'hanoi_plugin.cc',
  '../../games/hanoi/game.cc',
  include_directories: root_include,
  name_prefix: '',
  gnu_symbol_visibility: 'hidden',
)
