evidence_sources = []
evidence_sources += custom_target(
  input: files(
    'checked_reader.cc',
    'import_result.cc',
  ),
  kwargs: unit,
)
evidence_libraries = []
subdir('claims')
subdir('inventory')
subdir('yaml')

evidence_lib = static_library(
  'lockstep_evidence',
  evidence_sources,
  dependencies: [canonical_dep, evidence_libraries],
  kwargs: cold,
)
evidence_dep = declare_dependency(link_with: evidence_lib, dependencies: [canonical_dep])
