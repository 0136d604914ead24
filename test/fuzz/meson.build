foreach feature : ['emulators', 'programs', 'movies', 'importers', 'certification']
  if not features[feature]
    subdir_done()
  endif
endforeach

fuzz_dep = declare_dependency(
  link_with: static_library(
    'fuzz_targets',
    files('oracle_targets.cc', 'protocol_targets.cc', 'record_targets.cc', 'target.cc'),
    files('sdk_targets.cc'),
    dependencies: [report_dep, games_dep, extract_dep],
    override_options: ['optimization=0'],
  ),
  dependencies: base_dep,
)
executable('feed', 'feed_main.cc', dependencies: fuzz_dep, override_options: ['optimization=0'])

# ./dev verify fuzz builds this, with everything instrumented.
if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  executable('fuzzer', 'libfuzzer_entry.cc', dependencies: fuzz_dep, link_args: '-fsanitize=fuzzer')
endif
