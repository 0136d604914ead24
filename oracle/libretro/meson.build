if not features['emulators']
  subdir_done()
endif

oracle_sources += custom_target(
  input: files(
    'bus_layout.cc',
    'caveat_file.cc',
    'core.cc',
    'core_memory.cc',
    'core_options.cc',
    'core_state.cc',
    'frame_log.cc',
    'host.cc',
    'media_files.cc',
    'open.cc',
    'pads.cc',
    'player.cc',
    'ports.cc',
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
