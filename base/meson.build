config = configuration_data()
config.set_quoted('LOCKSTEP_VERSION', meson.project_version())
foreach name, enabled : features
  config.set10('LOCKSTEP_WITH_' + name.to_upper(), enabled)
endforeach
configure_file(output: 'config.h', configuration: config)

# nlohmann's header is slow to compile, so its one user stays apart.
base_sources = files('json_parser.cc')
base_sources += custom_target(
  input: files(
    'compressed_file.cc',
    'json_document.cc',
    'line_reader.cc',
    'run_control.cc',
    'status.cc',
    'text.cc',
    'text/text_decoder.cc',
    'text/text_source.cc',
    'thread_pool.cc',
  ),
  kwargs: unit,
)
subdir('os')
base_lib = static_library(
  'lockstep_base',
  base_sources,
  include_directories: root_include,
  dependencies: [absl_dep, dl_dep, icu_deps, nlohmann_dep, threads_dep, zlib_dep, zstd_dep],
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: root_include,
  dependencies: [absl_dep, threads_dep],
)
