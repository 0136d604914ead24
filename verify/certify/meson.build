if not features['certification']
  subdir_done()
endif

verify_sources += custom_target(
  input: files(
    'archive_reader.cc',
    'archive_search.cc',
    'archive_unpack.cc',
    'certify_run.cc',
    'certify_verify.cc',
    'evidence.cc',
    'gate.cc',
    'gate_build.cc',
    'gate_contents.cc',
    'gate_context.cc',
    'gate_native.cc',
    'gate_programs.cc',
    'gate_reports.cc',
    'gate_sessions.cc',
    'manifest.cc',
    'outside_code.cc',
    'plan.cc',
    'shell_line.cc',
  ),
  kwargs: unit,
)
verify_libraries += [archive_dep]
