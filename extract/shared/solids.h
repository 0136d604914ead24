#pragma once

#include <cstdint>
#include <vector>

#include "extract/shared/mesh.h"

namespace lockstep {

// Each adds vertices to the mesh and returns faces that are closed and face outward.

using Faces = std::vector<std::vector<std::uint32_t>>;

/// Twenty triangles, with every corner at `radius` from the centre.
[[nodiscard]] Faces add_icosahedron(Mesh& mesh, Vec3 centre, double radius);

/// Six quads: a bar whose square section has sides of `width`. If the ends coincide, a cube.
[[nodiscard]] Faces add_bar(Mesh& mesh, Vec3 from, Vec3 to, double width);

}  // namespace lockstep
