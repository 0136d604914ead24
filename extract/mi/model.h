#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/import_result.h"
#include "extract/mi/texels.h"
#include "extract/shared/mesh.h"

/// Mission: Impossible for the Nintendo 64. docs/mission-impossible.md describes the formats.
namespace lockstep::mi {

enum class ModelKind { static_model, animated, level };
[[nodiscard]] std::string_view name_of(ModelKind kind);

/// What the first bytes suggest. Only reading the model confirms it.
[[nodiscard]] std::optional<ModelKind> apparent_model_kind(std::string_view bytes);

using Point = std::array<std::int16_t, 3>;

/// A vertex as stored, with the state that it was loaded under.
struct Vertex {
  std::uint64_t offset = 0;
  Point position{};
  std::array<std::int16_t, 2> st{};  ///< In 1/32 texel.
  Rgba color{};                      ///< If `lit`, a signed normal and alpha.
  std::array<std::uint16_t, 2> texture_scale{};
  bool lit = false;
  bool generated_st = false;
  std::optional<std::uint32_t> joint;
};

struct Texture {
  TexelFormat format;
  /// One of each, or as many as the model has frames.
  std::vector<std::uint64_t> offsets;
  std::vector<Image> frames;
};

struct TextureLayer {
  auto operator<=>(const TextureLayer&) const = default;

  std::uint32_t texture = 0;
  std::array<Mesh::Wrap, 2> wrap{};
  std::array<std::uint32_t, 2> shift{};
  std::array<std::uint32_t, 2> origin{};  ///< In quarter texels.
};

/// A surface is the product of `color`, the layers and, where used, the vertex's colour and alpha.
struct Material {
  auto operator<=>(const Material&) const = default;

  Rgba color = kWhite;
  bool uses_vertex_color = true;
  bool uses_vertex_alpha = true;
  Mesh::Alpha alpha = Mesh::Alpha::opaque;
  std::vector<TextureLayer> layers;
};

struct Triangle {
  std::array<std::uint32_t, 3> vertices{};  ///< Clockwise.
  std::uint32_t material = 0;
};

/// A level's group, once for each time that the tree reaches it.
struct Group {
  std::uint64_t offset = 0;
  std::array<Point, 2> box{};
  std::uint16_t flags = 0;
  std::uint16_t number = 0;
  std::optional<Point> position;  ///< To be added to its vertices.
  std::vector<std::uint64_t> lists;
  std::size_t first_triangle = 0;
  std::size_t triangle_count = 0;
};

struct Placement {
  std::uint64_t offset = 0;
  std::string name;
  std::array<std::int32_t, 3> position{};
  std::array<float, 3> rotation{};
};

struct Joint {
  std::uint32_t length = 0;
  std::uint16_t first_child = 0;
  std::uint16_t next_sibling = 0;
};

struct Model {
  ModelKind kind = ModelKind::static_model;
  std::vector<Vertex> vertices;  ///< Only those that a triangle uses.
  std::vector<Triangle> triangles;
  std::vector<Material> materials;
  std::vector<Texture> textures;
  // Static models only.
  std::vector<Point> box_corners;
  std::vector<std::uint64_t> frame_offsets;
  // Animated models only.
  std::vector<Joint> joints;
  // Levels only.
  std::array<std::int32_t, 4> extent{};
  std::vector<Group> groups;
  std::vector<Placement> placements;
};

/// The reader must be big-endian. Time and memory are bounded by a multiple of the file's size.
absl::StatusOr<Imported<Model>> read_model(CheckedReader& file);

void write_json(JsonWriter& json, const Model& model);

/// A part for each group or joint. A changing texture shows `frame`, which must exist.
[[nodiscard]] Mesh mesh_of(const Model& model, std::size_t frame);

}  // namespace lockstep::mi
