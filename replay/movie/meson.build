if not features['movies']
  subdir_done()
endif

subdir('formats')
movie_sources = files('console_buttons.cc', 'movie.cc', 'rom_checksum.cc', 'source.cc', 'start.cc')
replay_libraries += [zip_dep, crypto_dep, zlib_dep]
if features['emulators']
  movie_sources += files('export.cc', 'tick_plan.cc')
endif
replay_cold_sources += custom_target(input: movie_sources, kwargs: unit)
