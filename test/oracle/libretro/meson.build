if features['emulators']
  shared_module('faulty_libretro', 'faulty_core.c', name_prefix: '')
  executable('bare_core', 'bare_core.c', dependencies: dl_dep, override_options: ['b_sanitize=none'])
endif
