foreach name, is_pie : {'orchard': true, 'orchard_fixed': false}
  executable(
    name,
    'orchard.c',
    dependencies: threads_dep,
    pie: is_pie,
    link_args: is_pie ? [] : ['-no-pie'],
    # The leak checker does not run under a debugger.
    override_options: ['b_sanitize=none'],
  )
endforeach
