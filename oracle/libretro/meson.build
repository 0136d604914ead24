if not features['emulators']
  subdir_done()
endif

oracle_sources += custom_target(
  input: files(
    'core.cc',
    'core_memory.cc',
    'frame_log.cc',
    'host.cc',
    'open.cc',
    'pads.cc',
    'player.cc',
    'profile.cc',
    'saved_state.cc',
    'screen.cc',
    'setup.cc',
  ),
  kwargs: unit,
)
oracle_libraries += [png_dep, zlib_dep]
