if not features['emulators']
  subdir_done()
endif

oracle_sources += custom_target(
  input: files(
    'command_map.cc',
    'elf_symbols.cc',
    'launch.cc',
    'open.cc',
    'packet_link.cc',
    'profile.cc',
    'registers.cc',
    'remote_memory.cc',
    'remote_target.cc',
  ),
  kwargs: unit,
)
