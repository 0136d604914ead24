project(
  'lockstep',
  'cpp', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'c_std=c11',
    'optimization=2',
    'debug=false',
    'warning_level=2',
  ],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')
python = find_program('python3')
root_include = include_directories('.')

add_project_arguments(
  cpp.get_supported_arguments(
    '-Wshadow=local',
    '-Wno-missing-field-initializers',
    '-Wno-subobject-linkage',
  ),
  language: 'cpp',
)
# Position-independent code may then inline its own functions, and call libraries directly.
add_project_arguments(
  cpp.get_supported_arguments('-fno-semantic-interposition', '-fno-plt'),
  language: 'cpp',
)
if get_option('native')
  add_project_arguments('-march=native', language: ['c', 'cpp'])
endif

absl_dep = declare_dependency(
  dependencies: [
    dependency('absl_status', include_type: 'system'),
    dependency('absl_statusor', include_type: 'system'),
    dependency('absl_strings', include_type: 'system'),
    dependency('absl_str_format', include_type: 'system'),
    dependency('absl_flat_hash_map', include_type: 'system'),
    dependency('absl_flat_hash_set', include_type: 'system'),
  ],
)
threads_dep = dependency('threads')
dl_dep = dependency('dl')
crypto_dep = dependency('libcrypto')
zlib_dep = dependency('zlib')
zstd_dep = dependency('libzstd')
icu_deps = [dependency('icu-uc'), dependency('icu-i18n')]
pugixml_dep = dependency('pugixml', include_type: 'system')
xxhash_dep = dependency('libxxhash')
simdjson_dep = dependency('simdjson', include_type: 'system')
nlohmann_dep = dependency('nlohmann_json', include_type: 'system')
cli11_dep = dependency('CLI11', include_type: 'system')

png_dep = dependency('libpng', required: false)
zip_dep = dependency('libarchive', required: get_option('movies'))
csv_dep = cpp.find_library('csv', has_headers: 'csv.h', required: get_option('csv'))
yaml_dep = dependency('yaml-cpp', required: get_option('certification'))
archive_dep = dependency('libarchive', required: get_option('certification'))
mpi_dep = dependency('ompi-c', required: get_option('mpi'))
dw_dep = dependency('libdw', required: get_option('programs'))
elf_dep = dependency('libelf', required: get_option('programs'))
has_libretro_header = cpp.has_header(
  'libretro-common/libretro.h',
  required: get_option('emulators'),
)

features = {
  'emulators': get_option('emulators').require(
    has_libretro_header and png_dep.found(),
    error_message: 'emulators need libretro.h and libpng',
  ).allowed(),
  'programs': dw_dep.found() and elf_dep.found(),
  'native': dw_dep.found() and elf_dep.found() and host_machine.cpu_family() == 'x86_64',
  'movies': zip_dep.found(),
  'csv': csv_dep.found(),
  'mpi': mpi_dep.found(),
  'importers': get_option('importers').require(
    png_dep.found(),
    error_message: 'importers need libpng',
  ).allowed(),
  'certification': yaml_dep.found() and archive_dep.found(),
}
summary(features, section: 'Features', bool_yn: true)

# Arguments: function name, output, the folder that names are relative to, the files.
embed = [python, files('tools/embed.py')]
no_floating_point = [python, files('tools/no_floating_point.py')]
# custom_target(input: SOURCES, kwargs: unit) joins a folder's sources into one translation unit.
unit = {
  'output': 'unit.cc',
  'command': [python, files('tools/unit.py'), '@OUTPUT@', meson.project_source_root(), '@INPUT@'],
}
# static_library(kwargs: cold) is for code with no inner loop. At -O1 and with little inlining, it
# compiles in about half the time.
cold = {}
if get_option('optimization') == '2'
  cold = {
    'override_options': ['optimization=1'],
    'cpp_args': cpp.get_supported_arguments(
      '-fno-inline-functions-called-once',
      '--param=max-inline-insns-single=8',
    ),
  }
endif

subdir('base')
subdir('canonical')
subdir('sim')
subdir('oracle')
subdir('replay')
subdir('traverse')
subdir('evidence')
subdir('extract')
subdir('verify')
subdir('games')
subdir('report')
subdir('cli')

# A linker keeps the first copy of an inline function, which must be the fully optimised one.
hot_libs = [base_lib, canonical_lib, oracle_lib, replay_lib, traverse_lib, games_lib]

lockstep = executable(
  'lockstep',
  cli_main,
  dependencies: cli_dep,
  link_whole: hot_libs,
  link_depends: integer_proofs,
  install: true,
)

subdir('packaging')
subdir('bench')
subdir('test')
