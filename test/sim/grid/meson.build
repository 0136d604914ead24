executable(
  'grid_probe',
  'grid_probe.cc',
  include_directories: root_include,
  override_options: ['optimization=0'],
)
