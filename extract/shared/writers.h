#pragma once

#include <span>
#include <string>
#include <vector>

#include "extract/shared/mesh.h"

namespace lockstep {

struct OutputFile {
  std::string path;
  std::string bytes;
};

/// A PNG for each texture as STEM-NAME.png, then STEM.mtl, then STEM.obj.
[[nodiscard]] std::vector<OutputFile> obj_files(const Mesh& mesh, const std::string& stem);

/// Binary glTF 2.0 with the textures inside. The mesh must be Y-up.
[[nodiscard]] std::string glb_bytes(const Mesh& mesh);

/// One page that shows the meshes and loads nothing from elsewhere.
[[nodiscard]] std::string viewer_page(std::span<const Mesh> meshes);

}  // namespace lockstep
