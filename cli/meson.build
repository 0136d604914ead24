# commands/NAME.cc defines add_NAME(Command&).
subcommands = ['record', 'replay', 'diff', 'compare', 'traverse', 'bench', 'serve', 'check', 'hash', 'new', 'extract']
extractors = ['extract_efp', 'extract_kgr']
if features['native']
  subcommands += ['explain']
endif
if features['emulators'] or features['programs']
  subcommands += ['watch']
endif
if features['emulators']
  subcommands += ['libretro_host']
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
    cli_sources += files('commands' / name + '.cc')
    calls += 'EACH(add_@0@)'.format(name)
  endforeach
  command_lists.set('LOCKSTEP_@0@(EACH)'.format(macro), ' '.join(calls))
endforeach
# The headings and the order of --help.
jobs = {
  'Record and compare': ['record', 'replay', 'diff', 'explain', 'compare'],
  'Explore and measure': ['traverse', 'bench'],
  'Attach a game': ['new', 'check', 'watch', 'serve', 'libretro_host'],
  'Convert files': ['movie', 'extract', 'hash'],
  'Keep evidence': ['inventory', 'claims', 'certify'],
}
calls = []
foreach job, names : jobs
  foreach name : names
    calls += name in subcommands ? 'EACH(add_@0@, "@1@")'.format(name, job) : []
  endforeach
endforeach
assert(calls.length() == subcommands.length(), 'every subcommand needs a job')
command_lists.set('LOCKSTEP_JOBS(EACH)', ' '.join(calls))
configure_file(output: 'command_lists.h', configuration: command_lists)

cli_main = files('main.cc')
cli_lib = static_library(
  'lockstep_cli',
  # CLI11's header is slow to compile, so its one user stays apart.
  'command.cc',
  custom_target(input: cli_sources + files('reference.cc'), kwargs: unit),
  dependencies: [report_dep, games_dep, extract_dep, cli11_dep],
  kwargs: cold,
)
cli_dep = declare_dependency(link_with: cli_lib, dependencies: [report_dep, games_dep, extract_dep])
