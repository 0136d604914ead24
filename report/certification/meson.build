if not features['certification']
  subdir_done()
endif

report_sources += custom_target(
  input: files(
    'claims_report.cc',
    'inventory_report.cc',
    'manifest_report.cc',
  ),
  kwargs: unit,
)
