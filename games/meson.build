configure_file(output: 'present.h', configuration: {'LOCKSTEP_GAMES': '"' + run_command('sh', '-c', 'cd "$0"; echo */game.h', meson.current_source_dir(), check: true).stdout().strip() + '"'})
games_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
games_libraries = [xxhash_dep]
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

games_lib = static_library(
  'lockstep_games',
  games_sources,
  dependencies: [sim_dep, evidence_dep, games_libraries],
)
games_dep = declare_dependency(link_with: games_lib, dependencies: [sim_dep, evidence_dep])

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
