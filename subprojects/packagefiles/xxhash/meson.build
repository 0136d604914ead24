project('xxhash', 'c', version: '0.8.1', default_options: ['warning_level=0', 'werror=false'])

xxhash_dep = declare_dependency(
  link_with: static_library('xxhash', 'xxhash.c'),
  include_directories: include_directories('.'),
)
