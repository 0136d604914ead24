#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "extract/shared/image.h"

namespace lockstep {

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  Vec3 operator+(const Vec3& other) const { return {x + other.x, y + other.y, z + other.z}; }
  Vec3 operator-(const Vec3& other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vec3 operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  bool operator==(const Vec3&) const = default;

  [[nodiscard]] double dot(const Vec3& other) const {
    return x * other.x + y * other.y + z * other.z;
  }
  [[nodiscard]] Vec3 cross(const Vec3& other) const {
    return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
  }
  /// Of length 1; zero stays zero.
  [[nodiscard]] Vec3 unit() const;
};

/// What every importer hands to the exporters: right-handed, with counter-clockwise fronts.
struct Mesh {
  static constexpr std::size_t kMaxTextureLayers = 2;
  enum class Wrap { repeat, mirror, clamp };
  enum class Alpha { opaque, cutout, blend };
  /// `none` draws nothing and only carries its comment.
  enum class Shape { face, line, points, none };
  using Triangle = std::array<std::uint32_t, 3>;

  struct Vertex {
    Vec3 position;
    Rgba color = kWhite;
    /// For each texture layer; (0, 0) is the top left corner of the image.
    std::array<std::array<double, 2>, kMaxTextureLayers> uv{};
    std::optional<std::uint32_t> joint;
  };
  struct Texture {
    std::string name;  ///< Fit for a file name.
    Image image;
  };
  struct TextureLayer {
    std::uint32_t texture = 0;
    std::array<Wrap, 2> wrap{};
  };
  /// A surface shows this colour times the vertex colour times each layer.
  struct Material {
    std::string name;
    std::array<double, 4> color = {1, 1, 1, 1};
    Alpha alpha = Alpha::opaque;
    std::vector<TextureLayer> layers;
  };
  struct Primitive {
    Shape shape = Shape::none;
    std::uint32_t material = 0;
    std::vector<std::uint32_t> vertices;
    bool two_sided = false;
    std::string comment;
  };
  struct Part {
    std::string name;
    std::vector<Primitive> primitives;
  };
  /// A named place without geometry.
  struct Marker {
    std::string name;
    Vec3 position;
  };

  std::uint32_t add_vertex(const Vec3& position);
  /// The unit normal of a face's front; zero if it has no area.
  [[nodiscard]] Vec3 normal_of(std::span<const std::uint32_t> face) const;
  /// The n - 2 triangles that cover a face, which may be concave.
  [[nodiscard]] std::vector<Triangle> triangulate(std::span<const std::uint32_t> face) const;
  /// A primitive's indices as separate triangles, segments or points.
  [[nodiscard]] std::vector<std::uint32_t> indices_of(const Primitive& primitive) const;
  [[nodiscard]] std::size_t count(Shape shape) const;
  /// Replaces each mirrored texture by a doubled one that merely repeats, for formats that cannot
  /// mirror. No vertex may be shared by two materials.
  void bake_mirrors();

  std::string name;
  /// Added to the output's name: it tells apart several meshes of one model.
  std::string suffix;
  /// Where the data came from, a line each.
  std::vector<std::string> provenance;
  bool z_up = false;
  bool has_vertex_colors = false;
  std::vector<Vertex> vertices;
  std::vector<Part> parts;
  std::vector<Material> materials;
  std::vector<Texture> textures;
  std::vector<Marker> markers;
};

[[nodiscard]] std::string_view name_of(Mesh::Wrap wrap);
[[nodiscard]] std::string_view name_of(Mesh::Alpha alpha);

/// A finite number with at most six decimals, no exponent and no negative zero.
[[nodiscard]] std::string decimal_text(double number);

}  // namespace lockstep
