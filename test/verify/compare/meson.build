# Copies of the real rules with faults that LOCKSTEP_FAULT switches on; see bench/faults/.
fault_planter = files('../../../bench/faults/planted.py')
foreach game, headers : {
  'efp': files('../../../games/efp/rules.h'),
  'tactics': files('../../../games/tactics/tick.h', '../../../games/tactics/rules.h'),
}
  source = custom_target(
    input: headers,
    output: 'faulty_@0@.cc'.format(game),
    command: [python, fault_planter, game, '@OUTPUT@', '@INPUT@'],
  )
  # Those with debug information are for the benchmark of explain, which asks for them.
  foreach suffix, options : {
    '': [],
    '_O0': ['debug=true', 'optimization=0'],
    '_O2': ['debug=true', 'optimization=2'],
  }
    shared_module(
      'faulty_' + game + suffix,
      source,
      name_prefix: '',
      dependencies: games_dep,
      gnu_symbol_visibility: 'hidden',
      link_args: ['-Wl,--exclude-libs,ALL'],
      override_options: options,
      build_by_default: suffix == '',
    )
  endforeach
endforeach
