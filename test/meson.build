doctest_dep = dependency('doctest', required: get_option('tests'), include_type: 'system')
rapidcheck_dep = cpp.find_library('rapidcheck', required: get_option('tests'))
if not doctest_dep.found() or not rapidcheck_dep.found()
  subdir_done()
endif

unit_tests = executable(
  'unit_tests',
  'main.cc',
  'canonical/sha256_lanes_test.cc',
  'canonical/state_test.cc',
  'evidence/checked_reader_test.cc',
  'games/efp/importer_test.cc',
  'replay/comparison_test.cc',
  'replay/step_line_test.cc',
  'sim/expand_test.cc',
  'sim/simulation_test.cc',
  'sim/toolkit/containers_test.cc',
  'traverse/search_test.cc',
  dependencies: [report_dep, games_dep, extract_dep, doctest_dep, rapidcheck_dep],
  override_options: ['optimization=0'],
)
test('unit', unit_tests, timeout: 600, workdir: meson.project_source_root())

# Programs that the Python tests run.
subdir('extract')
subdir('fuzz')
subdir('oracle/target')
subdir('oracle/libretro')
subdir('sim')
subdir('sim/grid')
subdir('sim/toolkit')
subdir('verify/check')
subdir('verify/compare')
