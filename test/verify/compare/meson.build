# Copies of the real rules with faults that LOCKSTEP_FAULT switches on; see bench/faults/.
fault_planter = files('../../../bench/faults/planted.py')
foreach game, headers : {
  'efp': files('../../../games/efp/rules.h'),
  'tactics': files('../../../games/tactics/tick.h', '../../../games/tactics/rules.h'),
}
  shared_module(
    'faulty_' + game,
    custom_target(
      input: headers,
      output: 'faulty_@0@.cc'.format(game),
      command: [python, fault_planter, game, '@OUTPUT@', '@INPUT@'],
    ),
    name_prefix: '',
    dependencies: games_dep,
    gnu_symbol_visibility: 'hidden',
    link_args: ['-Wl,--exclude-libs,ALL'],
  )
endforeach
