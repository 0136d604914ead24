# All that a game needs. These include only each other and the standard library.
plugin_headers = {
  'base': ['check.h', 'json_text.h', 'json_writer.h'],
  'canonical': ['field.h', 'reflect.h', 'sha256.h', 'state.h', 'struct_field.h'],
  'sim': [
    'export_game.h',
    'frame.h',
    'game.h',
    'json_view.h',
    'plugin_abi.h',
    'signatures.h',
    'simulation.h',
  ],
  'sim/grid': ['line_of_sight.h', 'path_finding.h', 'tile_grid.h'],
  'sim/toolkit': [
    'angle.h',
    'bit_set.h',
    'fixed.h',
    'fixed_string.h',
    'fixed_vector.h',
    'integer.h',
    'optional.h',
    'padding.h',
    'pool.h',
    'random.h',
    'raw_field.h',
    'trigonometry.h',
    'variant.h',
  ],
}

# For a program that links the library.
library_headers = {
  'base': ['caveat.h', 'exit_code.h', 'status.h'],
  'canonical': ['canonical_json.h', 'diff.h', 'pointer_set.h'],
  'games': ['registry.h'],
  'oracle': ['adapter.h', 'protocol.h', 'request.h', 'runtime.h', 'session.h'],
  'replay': ['divergence.h', 'recorder.h', 'replayer.h'],
  'traverse': ['progress.h', 'report.h', 'traverse.h'],
  'verify/compare': ['compare.h', 'coverage.h'],
}

foreach headers : [plugin_headers, library_headers]
  foreach folder, names : headers
    foreach name : names
      install_headers('..' / folder / name, subdir: 'lockstep' / folder)
    endforeach
  endforeach
endforeach

lockstep_lib = static_library(
  'lockstep',
  link_whole: [
    hot_libs,
    oracle_cold_lib,
    replay_cold_lib,
    games_cold_lib,
    evidence_lib,
    extract_lib,
    verify_lib,
    report_lib,
  ],
  install: true,
)
import('pkgconfig').generate(
  lockstep_lib,
  description: 'Records, replays, compares and explores deterministic games',
  subdirs: 'lockstep',
)

# The prefix is found from the file's own place, so an unpacked archive works anywhere.
pkgconfig_folder = get_option('datadir') / 'pkgconfig'
prefix_from_pkgconfig = '${pcfiledir}'
foreach _ : pkgconfig_folder.split('/')
  prefix_from_pkgconfig = prefix_from_pkgconfig / '..'
endforeach
configure_file(
  input: 'lockstep-plugin.pc.in',
  output: 'lockstep-plugin.pc',
  configuration: {
    'PREFIX': fs.is_absolute(pkgconfig_folder) ? get_option('prefix') : prefix_from_pkgconfig,
    'PROGRAM': '${prefix}' / get_option('bindir') / 'lockstep',
    'INCLUDES': '${prefix}' / get_option('includedir') / 'lockstep',
    'VERSION': meson.project_version(),
  },
  install_dir: pkgconfig_folder,
)
configure_file(
  input: 'lockstep-plugin.pc.in',
  output: 'lockstep-plugin-uninstalled.pc',
  configuration: {
    'PREFIX': meson.project_source_root().replace(' ', '\\ '),
    'PROGRAM': lockstep.full_path(),
    'INCLUDES': '${prefix}',
    'VERSION': meson.project_version(),
  },
)

# Data keeps the repository's layout, so that relative paths between files still hold.
data_folder = get_option('datadir') / 'lockstep'
foreach folder : ['profiles', 'traces']
  install_subdir('..' / folder, install_dir: data_folder)
endforeach
foreach file : run_command('sh', files('list_game_data.sh'), check: true).stdout().split()
  install_data('..' / file, install_dir: data_folder / fs.parent(file))
endforeach
foreach file : [
  'sdk/c/lockstep_runtime.h',
  'sdk/lua/lockstep_fceux.lua',
  'sdk/lua/lockstep_runtime.lua',
  'sdk/python/lockstep_runtime.py',
]
  install_data('..' / file, install_dir: data_folder / fs.parent(file))
endforeach

doc_folder = get_option('datadir') / 'doc/lockstep'
install_subdir('../docs', install_dir: doc_folder)
install_data('../README.md', '../LICENSE', install_dir: doc_folder)

# What a project gets that has Lockstep as a subproject.
meson.override_find_program('lockstep', lockstep)
meson.override_dependency(
  'lockstep-plugin',
  declare_dependency(include_directories: root_include, variables: {'program': 'lockstep'}),
)
meson.override_dependency(
  'lockstep',
  declare_dependency(
    link_with: lockstep_lib,
    include_directories: root_include,
    dependencies: [absl_dep, threads_dep],
  ),
)

# The program prints these from its own definitions, so it must be able to run here.
printed_files = {
  'lockstep.1': [['manual'], get_option('mandir') / 'man1'],
  'lockstep.bash': [['completion', 'bash'], get_option('datadir') / 'bash-completion/completions'],
  'lockstep.fish': [['completion', 'fish'], get_option('datadir') / 'fish/vendor_completions.d'],
}
foreach name, rule : meson.can_run_host_binaries() ? printed_files : {}
  custom_target(output: name, command: [lockstep, rule[0]], capture: true, install: true, install_dir: rule[1])
endforeach
