#include "extract/shared/mesh.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

namespace lockstep {
namespace {

using Mirrors = std::array<bool, 2>;

bool is_ear(const Mesh& mesh, const Mesh::Triangle& corner, std::span<const std::uint32_t> face,
            const Vec3& normal) {
  const auto at = [&](std::size_t index) { return mesh.vertices[corner[index % 3]].position; };
  const auto side = [&](std::size_t edge, const Vec3& point) {
    return (at(edge + 1) - at(edge)).cross(point - at(edge)).dot(normal);
  };
  return side(0, at(2)) > 0 && std::none_of(face.begin(), face.end(), [&](std::uint32_t other) {
           const Vec3& point = mesh.vertices[other].position;
           if (point == at(0) || point == at(1) || point == at(2)) return false;
           return side(0, point) >= 0 && side(1, point) >= 0 && side(2, point) >= 0;
         });
}

Mesh::Texture with_mirror_images(const Mesh::Texture& texture, const Mirrors& mirrors) {
  const Image& source = texture.image;
  Image doubled{source.width << (mirrors[0] ? 1 : 0), source.height << (mirrors[1] ? 1 : 0), {}};
  const auto folded = [](std::size_t at, std::size_t size) {
    return at < size ? at : 2 * size - 1 - at;
  };
  for (std::size_t y = 0; y < doubled.height; ++y) {
    for (std::size_t x = 0; x < doubled.width; ++x) {
      doubled.pixels.push_back(
          source.pixels[folded(y, source.height) * source.width + folded(x, source.width)]);
    }
  }
  return {texture.name + "-mirror-" + (mirrors[0] ? "u" : "") + (mirrors[1] ? "v" : ""), doubled};
}

void halve_mirrored_coordinates(const Mesh::Material& material, Mesh::Vertex& vertex) {
  for (std::size_t layer = 0; layer < material.layers.size(); ++layer) {
    for (std::size_t axis = 0; axis < 2; ++axis) {
      if (material.layers[layer].wrap[axis] == Mesh::Wrap::mirror) vertex.uv[layer][axis] /= 2;
    }
  }
}

}  // namespace

Vec3 Vec3::unit() const {
  const double length = std::sqrt(dot(*this));
  return length == 0 ? *this : *this * (1 / length);
}

std::uint32_t Mesh::add_vertex(const Vec3& position) {
  vertices.push_back({.position = position});
  return static_cast<std::uint32_t>(vertices.size() - 1);
}

Vec3 Mesh::normal_of(std::span<const std::uint32_t> face) const {
  // Summed over the whole outline, so that a straight or concave corner does no harm.
  Vec3 area;
  for (std::size_t corner = 0; corner < face.size(); ++corner) {
    const Vec3& next = vertices[face[(corner + 1) % face.size()]].position;
    area = area + vertices[face[corner]].position.cross(next);
  }
  return area.unit();
}

std::vector<Mesh::Triangle> Mesh::triangulate(std::span<const std::uint32_t> face) const {
  const Vec3 normal = normal_of(face);
  std::vector<std::uint32_t> outline(face.begin(), face.end());
  std::vector<Triangle> triangles;
  std::size_t tip = 1;
  for (std::size_t misses = 0; outline.size() > 3 && misses < outline.size();) {
    const std::size_t size = outline.size();
    tip %= size;
    const Triangle corner = {outline[(tip + size - 1) % size], outline[tip],
                             outline[(tip + 1) % size]};
    if (is_ear(*this, corner, outline, normal)) {
      triangles.push_back(corner);
      outline.erase(outline.begin() + static_cast<std::ptrdiff_t>(tip));
      misses = 0;
    } else {
      ++tip;
      ++misses;
    }
  }
  // What remains is one triangle, or an outline that has no area or crosses itself.
  for (std::size_t last = 2; last < outline.size(); ++last) {
    triangles.push_back({outline[0], outline[last - 1], outline[last]});
  }
  return triangles;
}

std::vector<std::uint32_t> Mesh::indices_of(const Primitive& primitive) const {
  if (primitive.shape != Shape::face || primitive.vertices.size() == 3) return primitive.vertices;
  std::vector<std::uint32_t> indices;
  for (const Triangle& triangle : triangulate(primitive.vertices)) {
    indices.insert(indices.end(), triangle.begin(), triangle.end());
  }
  return indices;
}

std::size_t Mesh::count(Shape shape) const {
  std::size_t total = 0;
  for (const Part& part : parts) {
    for (const Primitive& primitive : part.primitives) total += primitive.shape == shape ? 1 : 0;
  }
  return total;
}

void Mesh::bake_mirrors() {
  std::vector<bool> halved(vertices.size());
  for (const Part& part : parts) {
    for (const Primitive& primitive : part.primitives) {
      for (const std::uint32_t index : primitive.vertices) {
        if (!halved[index])
          halve_mirrored_coordinates(materials[primitive.material], vertices[index]);
        halved[index] = true;
      }
    }
  }
  std::map<std::pair<std::uint32_t, Mirrors>, std::uint32_t> baked;
  for (Material& material : materials) {
    for (TextureLayer& layer : material.layers) {
      const Mirrors mirrors = {layer.wrap[0] == Wrap::mirror, layer.wrap[1] == Wrap::mirror};
      if (!mirrors[0] && !mirrors[1]) continue;
      const auto [entry, is_new] = baked.try_emplace({layer.texture, mirrors}, textures.size());
      if (is_new) textures.push_back(with_mirror_images(textures[layer.texture], mirrors));
      layer.texture = entry->second;
      std::replace(layer.wrap.begin(), layer.wrap.end(), Wrap::mirror, Wrap::repeat);
    }
  }
}

std::string_view name_of(Mesh::Wrap wrap) {
  return std::array{"repeat", "mirror", "clamp"}[static_cast<std::size_t>(wrap)];
}

std::string_view name_of(Mesh::Alpha alpha) {
  return std::array{"opaque", "cutout", "blend"}[static_cast<std::size_t>(alpha)];
}

std::string decimal_text(double number) {
  constexpr int kDecimals = 6;
  char buffer[std::numeric_limits<double>::max_exponent10 + kDecimals + 4];
  char* end =
      std::to_chars(buffer, std::end(buffer), number, std::chars_format::fixed, kDecimals).ptr;
  while (end[-1] == '0') --end;
  if (end[-1] == '.') --end;
  const std::string text(buffer, end);
  return text == "-0" ? "0" : text;
}

}  // namespace lockstep
