lhx_parser_sources = files('archive.cc', 'model.cc', 'model_mesh.cc')
extract_sources += custom_target(
  input: [lhx_parser_sources, files('commands.cc', 'model_json.cc')],
  kwargs: unit,
)
