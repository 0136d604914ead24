if not features['emulators'] and not features['programs']
  subdir_done()
endif

# Linked with nothing, so that the 32-bit build needs no 32-bit C library here.
clock_libraries = []
foreach bits : host_machine.cpu_family() == 'x86_64' ? ['64', '32'] : []
  clock_libraries += custom_target(
    input: files('entropy_calls.c', 'schedule.c', 'time_calls.c', 'wide_time_calls.c'),
    depend_files: files('preload.h'),
    output: 'clock' + bits + '.so',
    command: [
      meson.get_compiler('c').cmd_array(),
      ['-m' + bits, '-std=gnu11', '-O2', '-Wall', '-Wno-psabi', '-ffreestanding'],
      ['-fPIC', '-fvisibility=hidden', '-fno-stack-protector', '-shared', '-nostdlib', '-s'],
      '-Wl,-Bsymbolic-functions',
      ['-o', '@OUTPUT@', '@INPUT@'],
    ],
  )
endforeach
oracle_cold_sources += custom_target(
  input: clock_libraries.length() > 0 ? clock_libraries : files('preload.h'),
  output: 'clock_libraries.cc',
  command: [embed, 'clock_libraries', '@OUTPUT@', '@OUTDIR@', '@INPUT@'],
)
oracle_cold_sources += files('virtual_clock.cc')
