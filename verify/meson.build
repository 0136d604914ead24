verify_sources = files('throughput.cc')
verify_libraries = [xxhash_dep]
subdir('certify')
subdir('check')
subdir('claims')
subdir('compare')
subdir('explain')
subdir('scenarios')

verify_lib = static_library(
  'lockstep_verify',
  verify_sources,
  dependencies: [traverse_dep, evidence_dep, verify_libraries],
  kwargs: cold,
)
verify_dep = declare_dependency(link_with: verify_lib, dependencies: [traverse_dep, evidence_dep])
