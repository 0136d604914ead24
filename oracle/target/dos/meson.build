if not features['native'] or not features['emulators']
  subdir_done()
endif

dos_library = custom_target(
  input: files('../native/dosbox_preload.c'),
  depend_files: files('mailbox.h'),
  output: 'dos.so',
  command: [
    meson.get_compiler('c').cmd_array(),
    ['-std=gnu11', '-O2', '-Wall', '-fno-strict-aliasing', '-U_FORTIFY_SOURCE'],
    ['-fPIC', '-fvisibility=hidden', '-shared', '-s', '-o', '@OUTPUT@', '@INPUT@'],
  ],
)
oracle_cold_sources += custom_target(
  input: dos_library,
  output: 'dos_libraries.cc',
  command: [embed, 'dos_libraries', '@OUTPUT@', '@OUTDIR@', '@INPUT@'],
)
oracle_cold_sources += custom_target(
  input: files(
    'back_end.cc',
    'dos_debuggee.cc',
    'drive.cc',
    'guest.cc',
    'helper_program.cc',
    'settings.cc',
  ),
  kwargs: unit,
)
