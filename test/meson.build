doctest_dep = dependency('doctest', required: false, include_type: 'system')
rapidcheck_dep = cpp.find_library('rapidcheck', required: get_option('tests'))
if get_option('tests').disabled() or not rapidcheck_dep.found()
  subdir_done()
endif

test_sources = files(run_command('sh', '-c', 'cd "$0"; find . -name "*_test.cc" | sort', meson.current_source_dir(), check: true).stdout().split())
test_libraries = []
foreach folder : run_command('sh', '-c', 'cd "$0"; find . -mindepth 2 -name meson.build -printf "%h\\n" | sort', meson.current_source_dir(), check: true).stdout().split()
  subdir(folder.substring(2))
endforeach

unit_tests = executable(
  'unit_tests',
  'main.cc',
  test_sources,
  dependencies: [report_dep, games_dep, extract_dep, doctest_dep, rapidcheck_dep, test_libraries],
  override_options: ['optimization=0'],
)
test('unit', unit_tests, timeout: 600, workdir: meson.project_source_root())
