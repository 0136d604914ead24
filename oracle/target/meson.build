if not features['emulators']
  subdir_done()
endif

oracle_sources += custom_target(
  input: files(
    'command_map.cc',
    'elf_symbols.cc',
    'profile.cc',
  ),
  kwargs: unit,
)
subdir('gdb')
