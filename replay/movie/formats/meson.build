replay_cold_sources += custom_target(
  input: files(
    'bk2.cc',
    'bk2_key.cc',
    'bk2_log.cc',
    'detect.cc',
    'fm2.cc',
    'gmv.cc',
    'lmp.cc',
    'lsmv.cc',
    'ltm.cc',
    'm64.cc',
    'movie_archive.cc',
    'vbm.cc',
  ),
  kwargs: unit,
)
