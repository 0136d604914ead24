if not features['movies']
  subdir_done()
endif

movie_sources = files('bk2.cc', 'fm2.cc', 'movie.cc', 'rom_checksum.cc', 'source.cc')
replay_libraries += [zip_dep, crypto_dep, zlib_dep]
if features['emulators']
  movie_sources += files('export.cc', 'tick_plan.cc')
endif
replay_sources += custom_target(input: movie_sources, kwargs: unit)
