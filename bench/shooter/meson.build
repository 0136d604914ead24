shared_module(
  'shooter',
  'shooter.cc',
  include_directories: root_include,
  name_prefix: '',
  gnu_symbol_visibility: 'hidden',
)
executable('rates', 'rates.cc', dependencies: oracle_dep)
