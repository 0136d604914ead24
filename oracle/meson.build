oracle_sources = []
oracle_cold_sources = []
oracle_sources += custom_target(
  input: files(
    'adapter.cc',
    'identity.cc',
    'keys.cc',
    'media.cc',
    'media_folder.cc',
    'runtime.cc',
    'session.cc',
  ),
  kwargs: unit,
)
oracle_libraries = [dl_dep, simdjson_dep, xxhash_dep]
subdir('clock')
subdir('libretro')
subdir('memory')
subdir('model')
subdir('protocol')
subdir('remote')
subdir('starter')
subdir('symbol_files')
subdir('target')

oracle_lib = static_library(
  'lockstep_oracle',
  oracle_sources,
  dependencies: [sim_dep, oracle_libraries],
)
oracle_cold_lib = static_library(
  'lockstep_oracle_cold',
  oracle_cold_sources,
  dependencies: [sim_dep, oracle_libraries],
  kwargs: cold,
)
oracle_dep = declare_dependency(link_with: [oracle_lib, oracle_cold_lib], dependencies: [sim_dep])
