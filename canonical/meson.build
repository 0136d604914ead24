canonical_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
canonical_libraries = [crypto_dep, simdjson_dep]
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

canonical_lib = static_library(
  'lockstep_canonical',
  canonical_sources,
  dependencies: [base_dep, canonical_libraries],
)
canonical_dep = declare_dependency(link_with: canonical_lib, dependencies: [base_dep])
