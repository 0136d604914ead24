oracle_sources = []
oracle_sources += custom_target(
  input: files(
    'action_text.cc',
    'adapter.cc',
    'command_file.cc',
    'compiled_game.cc',
    'decode.cc',
    'encode.cc',
    'game_description.cc',
    'media.cc',
    'model.cc',
    'model_adapter.cc',
    'model_save.cc',
    'protocol.cc',
    'remote_adapter.cc',
    'runtime.cc',
    'server.cc',
    'session.cc',
  ),
  kwargs: unit,
)
oracle_libraries = [dl_dep, simdjson_dep, xxhash_dep]
subdir('gdb')
subdir('libretro')
subdir('memory')

oracle_lib = static_library(
  'lockstep_oracle',
  oracle_sources,
  dependencies: [sim_dep, oracle_libraries],
)
oracle_dep = declare_dependency(link_with: oracle_lib, dependencies: [sim_dep])
