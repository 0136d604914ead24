report_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
report_libraries = []
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

report_lib = static_library(
  'lockstep_report',
  report_sources,
  dependencies: [verify_dep, report_libraries],
)
report_dep = declare_dependency(link_with: report_lib, dependencies: [verify_dep])
