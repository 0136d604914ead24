if not features['emulators']
  subdir_done()
endif

oracle_cold_sources += custom_target(
  input: files(
    'caveat_file.cc',
    'core.cc',
    'core_options.cc',
    'core_state.cc',
    'host.cc',
    'input/frame_log.cc',
    'input/pads.cc',
    'input/ports.cc',
    'media_files.cc',
    'memory/bus_layout.cc',
    'memory/core_memory.cc',
    'open.cc',
    'player.cc',
    'profile.cc',
    'rest_check.cc',
    'saved_state.cc',
    'screen.cc',
    'setup.cc',
    'system.cc',
  ),
  kwargs: unit,
)
oracle_libraries += [png_dep, zlib_dep]
