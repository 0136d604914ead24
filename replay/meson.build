replay_sources = []
replay_sources += custom_target(
  input: files(
    'baseline.cc',
    'blind_spots.cc',
    'command_sources.cc',
    'divergence.cc',
    'playback.cc',
    'recorder.cc',
    'reference_run.cc',
    'replayer.cc',
    'restore_probe.cc',
    'trace_reader.cc',
  ),
  kwargs: unit,
)
replay_libraries = [simdjson_dep, xxhash_dep]
subdir('movie')

replay_lib = static_library(
  'lockstep_replay',
  replay_sources,
  dependencies: [oracle_dep, replay_libraries],
)
replay_dep = declare_dependency(link_with: replay_lib, dependencies: [oracle_dep])
