oracle_cold_sources += custom_target(
  input: files('memory_image.cc', 'memory_watch.cc', 'pointer_paths.cc', 'writers.cc'),
  kwargs: unit,
)
