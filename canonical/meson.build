canonical_sources = []
canonical_sources += custom_target(
  input: files(
    'alignment.cc',
    'canonical_json.cc',
    'children.cc',
    'diff.cc',
    'file_hash.cc',
    'inventory_format.cc',
    'json_message.cc',
    'pointer_set.cc',
    'sha256.cc',
    'sha256_lanes.cc',
  ),
  kwargs: unit,
)

canonical_lib = static_library(
  'lockstep_canonical',
  canonical_sources,
  dependencies: [base_dep, crypto_dep, simdjson_dep],
)
canonical_dep = declare_dependency(link_with: canonical_lib, dependencies: [base_dep])
