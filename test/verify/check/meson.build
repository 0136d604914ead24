shared_module(
  'faulty_plugin',
  'faulty_plugin.c',
  name_prefix: '',
  include_directories: root_include,
)
