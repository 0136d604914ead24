report_sources += custom_target(
  input: files(
    'page.cc',
    'replay_page.cc',
    'step_log.cc',
    'traversal_page.cc',
  ),
  kwargs: unit,
)
report_sources += custom_target(
  input: files('page.css', 'dom.js', 'picture.js', 'charts.js', 'stepper.js', 'levels.js', 'page.js'),
  output: 'page_files.cc',
  command: [embed, 'page_files', '@OUTPUT@', meson.current_source_dir(), '@INPUT@'],
)
