if not features['programs']
  subdir_done()
endif

# Two units: what reads a profile, and what runs it.
oracle_cold_sources += custom_target(
  input: files(
    'calling_convention.cc',
    'command_map.cc',
    'hooks.cc',
    'input_command.cc',
    'launch/launch_plan.cc',
    'launch/originals.cc',
    'launch/scenario_list.cc',
    'launch/scenarios.cc',
    'layers.cc',
    'profile.cc',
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
