#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "evidence/import_result.h"

/// LHX Attack Chopper. docs/lhx.md describes the formats.
namespace lockstep::lhx {

struct Element {
  enum class Kind : std::uint8_t { polygon, line, point, sphere, effect };
  enum class Sides : std::uint8_t { two_sided, invisible, one_sided, inverted };

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(type & 7); }
  /// Of a polygon.
  [[nodiscard]] Sides sides() const { return static_cast<Sides>(type >> 3 & 3); }

  std::uint64_t offset = 0;
  std::uint8_t type = 0;
  std::uint16_t id = 0;
  std::uint8_t color = 0;
  std::uint8_t opacity = 0;
  std::uint16_t radius = 0;  ///< Of a sphere.
  /// Into the level's vertices, and checked. A polygon has at least three.
  std::vector<std::uint8_t> indices;
};

/// A node of the drawing-order tree. Its addresses are those of the running game, whose base is
/// unknown, so they are kept but never followed.
struct TreeNode {
  [[nodiscard]] bool is_leaf() const { return (type & 1) != 0; }

  std::uint64_t offset = 0;
  std::uint8_t type = 0;
  /// A leaf's elements, or a split's plane and two children.
  std::vector<std::uint16_t> addresses;
};

struct DetailLevel {
  std::uint64_t offset = 0;
  std::uint8_t declared_vertices = 0;
  std::uint8_t declared_polygons = 0;
  std::uint8_t flags = 0;
  /// Far pointers, with the segment in the upper half; 0 for none.
  std::uint32_t callback = 0;
  std::uint32_t vertex_address = 0;
  std::uint16_t tree_root = 0;
  /// Right, up, forward: left-handed.
  std::vector<std::array<std::int16_t, 3>> vertices;
  std::vector<Element> elements;
  std::vector<TreeNode> nodes;
};

struct Model {
  std::vector<DetailLevel> levels;  ///< The coarse one, and perhaps a finer one.
};

inline constexpr std::size_t kEgaColors = 16;

/// Both readers must be little-endian.
absl::StatusOr<Imported<Model>> read_model(CheckedReader& pnt, CheckedReader& bin);

void write_json(JsonWriter& json, const Model& model);

}  // namespace lockstep::lhx
