benchmark_dep = dependency('benchmark', required: get_option('benchmarks'), include_type: 'system')
if not benchmark_dep.found()
  subdir_done()
endif

executable('core_bench', 'core_bench.cc', dependencies: [traverse_dep, games_dep, benchmark_dep])
subdir('plugin')
subdir('shooter')
