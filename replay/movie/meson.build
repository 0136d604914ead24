if not features['movies']
  subdir_done()
endif

replay_sources += files('bk2.cc', 'fm2.cc', 'movie.cc', 'rom_checksum.cc', 'source.cc')
replay_libraries += [zip_dep, crypto_dep, zlib_dep]
if features['emulators']
  replay_sources += files('export.cc', 'tick_plan.cc')
endif
