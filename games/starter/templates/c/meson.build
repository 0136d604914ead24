project('@NAME@', 'c', default_options: ['c_std=c11', 'buildtype=release'])

# Only headers are needed. They come from an installed Lockstep, or from subprojects/lockstep.wrap.
lockstep_dep = dependency('lockstep-plugin')
program = lockstep_dep.get_variable('program').replace('\\ ', ' ')  # pkg-config escapes spaces.
lockstep = find_program(program)

game = shared_module(
  '@LIBRARY@',
  'game.c',
  dependencies: lockstep_dep,
  name_prefix: '',
  gnu_symbol_visibility: 'hidden',
)

test('replay', lockstep, args: ['replay', meson.current_source_dir() / 'traces', '--runtime', game])
test('check', lockstep, args: ['check', game])
test('traverse', lockstep, args: ['traverse', game])
