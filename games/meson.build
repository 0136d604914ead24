games_sources = []
games_cold_sources = files('registry.cc')
games_libraries = [xxhash_dep]
subdir('efp')
subdir('hanoi')
subdir('kgr')
subdir('pegs')
subdir('starter')
subdir('tactics')

games_lib = static_library(
  'lockstep_games',
  games_sources,
  dependencies: [sim_dep, evidence_dep, games_libraries],
  override_options: ['unity=off'],  # A game's rules are inlined best in a unit of their own.
)
games_cold_lib = static_library(
  'lockstep_games_cold',
  games_cold_sources,
  dependencies: [sim_dep, evidence_dep, games_libraries],
  kwargs: cold,
)
games_dep = declare_dependency(
  link_with: [games_lib, games_cold_lib],
  dependencies: [sim_dep, evidence_dep],
)

# The program depends on these objects, so it cannot be built from rules that use floating point.
integer_proofs = []
if cpp.has_argument('-mgeneral-regs-only')
  foreach source : rules_sources
    name = 'integer_only_@0@.proof'.format(integer_proofs.length())
    integer_proofs += custom_target(
      input: source,
      output: name,
      depfile: name + '.d',
      command: [no_floating_point, '@INPUT@', '@OUTPUT@', cpp.cmd_array(), '-I' + meson.project_source_root()],
    )
  endforeach
endif
