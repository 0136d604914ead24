#pragma once

#include <span>
#include <string>

#include "base/status.h"
#include "extract/shared/extraction.h"
#include "extract/shared/mesh.h"

namespace lockstep {

struct MeshExport {
  bool glb = false;
  bool html = false;
};

/// Writes the meshes of the model at `input_stem`, and returns " -> FILE, FILE" for a summary.
///
/// The output is named without an extension, though a mesh format's is accepted. If it is a folder
/// the files take the input's name, and if it is empty they go beside the input. A request for
/// JSON alone writes nothing.
absl::StatusOr<std::string> export_meshes(std::span<const Mesh> meshes, const MeshExport& options,
                                          const ExtractRequest& request,
                                          const std::string& input_stem);

}  // namespace lockstep
