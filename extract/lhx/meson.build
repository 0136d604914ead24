lhx_parser_sources = files('archive.cc', 'model.cc', 'model_mesh.cc')
extract_sources += [lhx_parser_sources, files('commands.cc', 'model_json.cc')]
