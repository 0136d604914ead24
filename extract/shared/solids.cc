#include "extract/shared/solids.h"

#include <cmath>
#include <numbers>

namespace lockstep {

Faces add_icosahedron(Mesh& mesh, Vec3 centre, double radius) {
  // The corners of three golden rectangles. Neighbours are 2 apart, all others more than 3.
  std::vector<Vec3> corners;
  for (const double a : {-1.0, 1.0}) {
    for (const double b : {-std::numbers::phi, std::numbers::phi}) {
      corners.insert(corners.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
    }
  }
  const auto adjacent = [&](std::uint32_t a, std::uint32_t b) {
    const Vec3 edge = corners[a] - corners[b];
    return edge.dot(edge) < 9;
  };
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  Faces faces;
  for (std::uint32_t a = 0; a < corners.size(); ++a) {
    mesh.add_vertex(centre + corners[a].unit() * radius);
    for (std::uint32_t b = a + 1; b < corners.size(); ++b) {
      for (std::uint32_t c = a + 1; c < corners.size(); ++c) {
        const bool is_face = b != c && adjacent(a, b) && adjacent(b, c) && adjacent(c, a);
        if (is_face && corners[a].dot(corners[b].cross(corners[c])) > 0) {
          faces.push_back({first + a, first + b, first + c});
        }
      }
    }
  }
  return faces;
}

Faces add_bar(Mesh& mesh, Vec3 from, Vec3 to, double width) {
  const double half = width / 2;
  if (from == to) {
    from.x -= half;
    to.x += half;
  }
  const Vec3 along = (to - from).unit();
  const Vec3 not_parallel = std::abs(along.y) < 0.9 ? Vec3{0, 1, 0} : Vec3{1, 0, 0};
  const Vec3 side = not_parallel.cross(along).unit() * half;
  const Vec3 up = along.cross(side);
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const Vec3& end : {from, to}) {
    for (const Vec3& corner :
         {end + side + up, end - side + up, end - side - up, end + side - up}) {
      mesh.add_vertex(corner);
    }
  }
  Faces faces = {{3, 2, 1, 0}, {4, 5, 6, 7}, {0, 1, 5, 4},
                 {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};
  for (auto& face : faces) {
    for (std::uint32_t& index : face) index += first;
  }
  return faces;
}

}  // namespace lockstep
