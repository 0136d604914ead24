trap_undefined = cpp.get_supported_arguments('-fsanitize-undefined-trap-on-error')
executable(
  'calculator',
  'calculator.cc',
  include_directories: root_include,
  cpp_args: trap_undefined.length() > 0 ? ['-fsanitize=undefined'] + trap_undefined : [],
  override_options: ['optimization=0'],
)
