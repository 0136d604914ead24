project('simdjson', 'cpp', version: '3.0.1', default_options: ['warning_level=0', 'werror=false'])

simdjson_dep = declare_dependency(
  link_with: static_library('simdjson', 'singleheader/simdjson.cpp'),
  include_directories: include_directories('singleheader'),
)
