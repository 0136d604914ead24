report_sources = []
report_sources += custom_target(
  input: files(
    'caveats.cc',
    'check_report.cc',
    'compare_report.cc',
    'explain_report.cc',
    'junit.cc',
    'progress_line.cc',
    'replay_report.cc',
    'scenario_report.cc',
    'stale_report.cc',
    'table.cc',
    'throughput_report.cc',
    'traversal/level_table.cc',
    'traversal/traversal_files.cc',
    'traversal/traversal_json.cc',
    'traversal/traversal_text.cc',
    'watch_report.cc',
  ),
  kwargs: unit,
)
subdir('certification')
subdir('html')

report_lib = static_library(
  'lockstep_report',
  report_sources,
  dependencies: [verify_dep, pugixml_dep],
  kwargs: cold,
)
report_dep = declare_dependency(link_with: report_lib, dependencies: [verify_dep])
