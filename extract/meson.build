if not features['importers']
  extract_lib = []
  extract_dep = evidence_dep
  subdir_done()
endif

extract_sources = []
extract_libraries = []
subdir('shared')
subdir('lhx')
subdir('mi')

extract_lib = static_library(
  'lockstep_extract',
  extract_sources,
  dependencies: [evidence_dep, extract_libraries],
  kwargs: cold,
)
extract_dep = declare_dependency(link_with: extract_lib, dependencies: [evidence_dep])
