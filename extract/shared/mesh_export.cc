#include "extract/shared/mesh_export.h"

#include "base/os/file.h"
#include "base/text.h"
#include "extract/shared/writers.h"

namespace lockstep {
namespace {

std::string output_stem(const std::string& output, const std::string& input_stem) {
  if (output.empty()) return input_stem;
  if (output.ends_with('/') || is_folder(output)) return path_in(output, file_name_of(input_stem));
  const bool is_named_in_full = has_extension(output, ".obj") || has_extension(output, ".glb");
  return is_named_in_full ? without_extension(output) : output;
}

}  // namespace

absl::StatusOr<std::string> export_meshes(std::span<const Mesh> meshes, const MeshExport& options,
                                          const ExtractRequest& request,
                                          const std::string& input_stem) {
  if (request.json && request.output.empty() && !options.html) return std::string();
  if (request.output == "-") return bad_input("-o -: an export is several files; give a name");
  const std::string stem = output_stem(request.output, input_stem);
  std::vector<OutputFile> files;
  std::vector<std::string> main_files;
  for (const Mesh& mesh : meshes) {
    if (options.glb) {
      files.push_back({stem + mesh.suffix + ".glb", glb_bytes(mesh)});
    } else {
      for (OutputFile& file : obj_files(mesh, stem + mesh.suffix)) files.push_back(std::move(file));
    }
    main_files.push_back(files.back().path);
  }
  if (options.html) {
    files.push_back({stem + ".html", viewer_page(meshes)});
    main_files.push_back(files.back().path);
  }
  for (const OutputFile& file : files) LOCKSTEP_TRY(refuse_to_replace_input(request, file.path));
  for (const OutputFile& file : files) LOCKSTEP_TRY(write_file(file.path, file.bytes));
  return " -> " + join(main_files, ", ");
}

}  // namespace lockstep
