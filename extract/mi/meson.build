mi_parser_sources = files(
  'burp.cc',
  'display_list.cc',
  'model.cc',
  'model_mesh.cc',
  'rom.cc',
  'script.cc',
  'script_listing.cc',
  'script_pseudocode.cc',
  'script_statements.cc',
  'surface_state.cc',
  'texels.cc',
)
extract_libraries += [crypto_dep, zlib_dep]
extract_sources += custom_target(
  input: [
    mi_parser_sources,
    files('commands.cc', 'model_json.cc', 'rom_command.cc', 'script_json.cc', 'symbols.cc'),
  ],
  kwargs: unit,
)
