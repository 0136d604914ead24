if not features['native']
  subdir_done()
endif

# Linked with nothing, so that the 32-bit build needs no 32-bit C library here.
wine_agents = []
foreach bits : ['64', '32']
  wine_agents += custom_target(
    input: files('agent/clock.c', 'agent/input.c', 'agent/messages.c', 'agent/modules.c'),
    depend_files: files('agent/agent.h', 'agent/mailbox.h'),
    output: 'agent' + bits + '.so',
    command: [
      meson.get_compiler('c').cmd_array(),
      ['-m' + bits, '-std=gnu11', '-O2', '-Wall', '-ffreestanding', '-fno-strict-aliasing'],
      ['-mgeneral-regs-only', '-mno-red-zone', '-fno-stack-protector'],
      ['-fPIC', '-fvisibility=hidden', '-shared', '-nostdlib', '-s', '-Wl,-z,defs,-Bsymbolic'],
      ['-o', '@OUTPUT@', '@INPUT@'],
    ],
  )
endforeach
oracle_cold_sources += custom_target(
  input: wine_agents,
  output: 'wine_agents.cc',
  command: [embed, 'wine_agents', '@OUTPUT@', '@OUTDIR@', '@INPUT@'],
)
oracle_cold_sources += custom_target(
  input: files(
    'back_end.cc',
    'installation.cc',
    'keyboard.cc',
    'prefix.cc',
    'registry.cc',
    'wine_debuggee.cc',
  ),
  kwargs: unit,
)
