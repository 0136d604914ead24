if features['emulators']
  shared_module('faulty_libretro', 'faulty_core.c', name_prefix: '')
  shared_module(
    'echo_libretro',
    'echo_core.c',
    name_prefix: '',
    dependencies: dependency('threads'),
  )
  executable('bare_core', 'bare_core.c', dependencies: dl_dep, override_options: ['b_sanitize=none'])
endif
