configure_file(output: 'present.h', configuration: {'LOCKSTEP_ORACLES': '"' + run_command('sh', '-c', 'cd "$0"; echo */open.h', meson.current_source_dir(), check: true).stdout().strip() + '"'})
oracle_sources = files(run_command('sh', '-c', 'cd "$0"; ls *.cc 2>/dev/null', meson.current_source_dir(), check: false).stdout().split())
oracle_libraries = [dl_dep, simdjson_dep, xxhash_dep]
foreach folder : run_command('sh', '-c', 'cd "$0"; ls -d */ 2>/dev/null', meson.current_source_dir(), check: false).stdout().split()
  if fs.exists(folder / 'meson.build')
    subdir(folder.strip('/'))
  endif
endforeach

oracle_lib = static_library(
  'lockstep_oracle',
  oracle_sources,
  dependencies: [sim_dep, oracle_libraries],
)
oracle_dep = declare_dependency(link_with: oracle_lib, dependencies: [sim_dep])
