oracle_cold_sources += custom_target(
  input: files('c_expression.cc', 'debug_info.cc', 'dwarf_types.cc', 'module.cc', 'symbols.cc')
    + files('pe_file.cc'),
  kwargs: unit,
)
oracle_cold_sources += custom_target(
  input: files('code_files.cc', 'source_map.cc'),
  kwargs: unit + {'output': 'lines_unit.cc'},
)
