replay_sources += custom_target(
  input: files(
    'cell.cc',
    csv_dep.found() ? 'csv_rows.cc' : 'no_csv_rows.cc',
    'diff.cc',
    'diff_logs.cc',
    'diff_traces.cc',
    'log.cc',
    'log_inputs.cc',
    'log_state.cc',
    'radix.cc',
    'record_log.cc',
    'table_log.cc',
  ),
  kwargs: unit,
)
replay_libraries += csv_dep
