traverse_sources += custom_target(
  input: files(
    'expander.cc',
    'external_space.cc',
    'external_space_factory.cc',
    'model_audit.cc',
    'model_space.cc',
    'model_space_factory.cc',
    'space_factory.cc',
    'transition_cache.cc',
  ),
  kwargs: unit,
)
