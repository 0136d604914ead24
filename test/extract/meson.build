sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
if not features['importers'] or not cpp.links('int main() {}', args: sanitizers, name: 'sanitizers')
  subdir_done()
endif

# Only the parsers are sanitized, and as one unit, so that this costs seconds and not a second build.
executable(
  'parser_sweep',
  'parser_sweep.cc',
  lhx_parser_sources,
  mi_parser_sources,
  files(
    '../../evidence/checked_reader.cc',
    '../../evidence/import_result.cc',
    '../../extract/shared/mesh.cc',
    '../../extract/shared/solids.cc',
  ),
  cpp_args: [sanitizers, '-D_GLIBCXX_ASSERTIONS'],
  link_args: sanitizers,
  dependencies: [canonical_dep, crypto_dep, zlib_dep],
  override_options: ['optimization=0', 'unity=on', 'unity_size=100'],
)
