# NAME.cc defines add_NAME(Command&). The order is that of --help.
subcommands = ['record', 'replay', 'diff', 'compare', 'traverse', 'bench', 'serve', 'check', 'hash', 'new', 'extract']
extractors = ['extract_efp', 'extract_kgr']
if features['emulators']
  subcommands += ['watch', 'libretro_host']
endif
if features['movies']
  subcommands += ['movie']
endif
if features['certification']
  subcommands += ['inventory', 'claims', 'certify']
endif
if features['importers']
  extractors += ['extract_lhx', 'extract_mi']
endif

cli_sources = files('log_arguments.cc', 'output.cc', 'runtime_arguments.cc', 'scenario_arguments.cc')
command_lists = configuration_data()
foreach macro, names : {'SUBCOMMANDS': subcommands, 'EXTRACTORS': extractors}
  calls = []
  foreach name : names
    cli_sources += files(name + '.cc')
    calls += 'EACH(add_@0@)'.format(name)
  endforeach
  command_lists.set('LOCKSTEP_@0@(EACH)'.format(macro), ' '.join(calls))
endforeach
configure_file(output: 'command_lists.h', configuration: command_lists)

cli_main = files('main.cc')
cli_lib = static_library(
  'lockstep_cli',
  # CLI11's header is slow to compile, so its one user stays apart.
  'command.cc',
  custom_target(input: cli_sources, kwargs: unit),
  dependencies: [report_dep, games_dep, extract_dep, cli11_dep],
  override_options: quick_to_compile,
)
cli_dep = declare_dependency(link_with: cli_lib, dependencies: [report_dep, games_dep, extract_dep])
