if not features['programs']
  subdir_done()
endif

# Two units: what reads a profile, and what runs it.
oracle_sources += custom_target(
  input: files(
    'calling_convention.cc',
    'command_map.cc',
    'hooks.cc',
    'input_command.cc',
    'launch_plan.cc',
    'layers.cc',
    'originals.cc',
    'profile.cc',
    'scenario_list.cc',
    'scenarios.cc',
    'writes.cc',
  ),
  kwargs: unit,
)
oracle_sources += custom_target(
  input: files('adapter.cc', 'loaded_modules.cc', 'mappings.cc', 'rewinder.cc', 'run.cc'),
  kwargs: unit + {'output': 'run_unit.cc'},
)
oracle_libraries += [dw_dep, elf_dep, zlib_dep]
subdir('dos')
subdir('gdb')
subdir('native')
subdir('symbols')
subdir('watch')
subdir('wine')
