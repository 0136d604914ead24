replay_sources = []
replay_cold_sources = []
replay_sources += custom_target(
  input: files(
    'baseline.cc',
    'batch.cc',
    'block_replay.cc',
    'replayer.cc',
    'run_judge.cc',
    'shifted_input.cc',
    'trace_replay.cc',
  ),
  kwargs: unit,
)
replay_libraries = [simdjson_dep, xxhash_dep]
subdir('drive')
subdir('judge')
subdir('log')
subdir('movie')
subdir('probes')
subdir('trace')

replay_lib = static_library(
  'lockstep_replay',
  replay_sources,
  dependencies: [oracle_dep, replay_libraries],
)
replay_cold_lib = static_library(
  'lockstep_replay_cold',
  replay_cold_sources,
  dependencies: [oracle_dep, replay_libraries],
  kwargs: cold,
)
replay_dep = declare_dependency(link_with: [replay_lib, replay_cold_lib], dependencies: [oracle_dep])
