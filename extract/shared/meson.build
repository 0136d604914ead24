extract_libraries += [png_dep]
extract_sources += custom_target(
  input: files(
    'extraction.cc',
    'glb_writer.cc',
    'image.cc',
    'mesh.cc',
    'mesh_export.cc',
    'obj_writer.cc',
    'solids.cc',
    'viewer.cc',
  ),
  kwargs: unit,
)
extract_sources += custom_target(
  input: files('viewer.html', 'viewer.js'),
  output: 'viewer_files.cc',
  command: [embed, 'mesh_viewer_files', '@OUTPUT@', meson.current_source_dir(), '@INPUT@'],
)
