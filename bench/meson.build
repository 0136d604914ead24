benchmark_dep = dependency('benchmark', required: get_option('benchmarks'), include_type: 'system')
if not benchmark_dep.found()
  subdir_done()
endif

foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */', meson.current_source_dir(), check: true).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

if fs.exists('../traverse/traverse.h')
executable('core_bench', 'core_bench.cc', dependencies: [traverse_dep, games_dep, benchmark_dep])
endif
