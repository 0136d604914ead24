test(
  'allocation',
  executable(
    'allocation_test',
    'allocation_main.cc',
    dependencies: [oracle_dep, games_dep, doctest_dep],
    override_options: ['optimization=0'],
  ),
)
