#include "extract/lhx/model_mesh.h"

#include <algorithm>
#include <bit>
#include <map>

#include "base/cat.h"
#include "extract/shared/solids.h"

namespace lockstep::lhx {
namespace {

constexpr std::array<std::uint32_t, kEgaColors> kEgaPalette = {
    0x000000, 0x0000AA, 0x00AA00, 0x00AAAA, 0xAA0000, 0xAA00AA, 0xAA5500, 0xAAAAAA,
    0x555555, 0x5555FF, 0x55FF55, 0x55FFFF, 0xFF5555, 0xFF55FF, 0xFFFF55, 0xFFFFFF};
constexpr std::uint32_t kUnknownColor = 0xFF00FF;

class LevelConverter {
 public:
  LevelConverter(const DetailLevel& level, const MeshStyle& style) : style_(style) {
    mesh_.z_up = !style.y_up;
    mesh_.parts.push_back({"model", {}});
    for (const auto& vertex : level.vertices) {
      const double right = vertex[0], up = vertex[1], forward = vertex[2];
      mesh_.add_vertex(style.y_up ? Vec3{right, up, -forward} : Vec3{right, forward, up});
    }
    for (const Element& element : level.elements) add(element);
  }

  Mesh take() { return std::move(mesh_); }

 private:
  using Indices = std::vector<std::uint32_t>;

  void add(const Element& element) {
    element_ = &element;
    const Indices indices(element.indices.begin(), element.indices.end());
    switch (element.kind()) {
      case Element::Kind::polygon:
        return add_polygon(indices);
      case Element::Kind::line:
        return add_line(indices);
      case Element::Kind::point:
        return add_point(indices);
      case Element::Kind::sphere:
        return add_sphere(position(indices[0]), element.radius);
      case Element::Kind::effect:
        return comment("effect left out: game code draws it");
    }
  }

  void add_polygon(const Indices& clockwise) {
    const Indices front(clockwise.rbegin(), clockwise.rend());
    switch (element_->sides()) {
      case Element::Sides::one_sided:
        return emit(Mesh::Shape::face, front);
      case Element::Sides::inverted:
        if (!style_.keep_inverted) return comment("inverted polygon left out");
        comment("inverted polygon as a one-sided face");
        return emit(Mesh::Shape::face, front);
      case Element::Sides::invisible:
        comment("invisible polygon as points");
        return emit(Mesh::Shape::points, clockwise);
      case Element::Sides::two_sided:
        if (!style_.two_sided_gap) {
          comment("two-sided polygon as one face");
          return emit(Mesh::Shape::face, front, true);
        }
        const double gap = mesh_.normal_of(front) == Vec3{} ? 0 : *style_.two_sided_gap;
        comment("two-sided polygon as two faces, each moved by " + decimal_text(gap));
        return emit({moved_forward(front, gap), moved_forward(clockwise, gap)});
    }
  }

  Indices moved_forward(Indices face, double distance) {
    if (distance == 0) return face;
    const Vec3 shift = mesh_.normal_of(face) * distance;
    for (std::uint32_t& index : face) index = mesh_.add_vertex(position(index) + shift);
    return face;
  }

  void add_line(const Indices& ends) {
    if (!style_.bar_width) return emit(Mesh::Shape::line, ends);
    const Vec3 from = position(ends[0]);
    const Vec3 to = position(ends[1]);
    comment(cat(from == to ? "line of no length as a cube" : "line as a bar", " of width ",
                decimal_text(*style_.bar_width)));
    emit(add_bar(mesh_, from, to, *style_.bar_width));
  }

  void add_point(const Indices& point) {
    if (!style_.point_radius) return emit(Mesh::Shape::points, point);
    comment("point as an icosahedron of radius " + decimal_text(*style_.point_radius));
    emit(add_icosahedron(mesh_, position(point[0]), *style_.point_radius));
  }

  void add_sphere(const Vec3& centre, unsigned radius) {
    const bool is_solid = style_.solid_spheres && radius > 0;
    comment(cat("sphere with centre ", decimal_text(centre.x), " ", decimal_text(centre.y), " ",
                decimal_text(centre.z), " and radius ", radius,
                is_solid ? " as an icosahedron" : " left out"));
    if (is_solid) emit(add_icosahedron(mesh_, centre, radius));
  }

  [[nodiscard]] Vec3 position(std::uint32_t index) const { return mesh_.vertices[index].position; }

  void comment(const std::string& text) {
    mesh_.parts[0].primitives.push_back(
        {.comment = cat("element at ", hex_number(element_->offset), ": ", text)});
  }

  void emit(Mesh::Shape shape, const Indices& indices, bool two_sided = false) {
    mesh_.parts[0].primitives.push_back({shape, material(), indices, two_sided, ""});
  }

  void emit(const Faces& faces) {
    for (const Indices& face : faces) emit(Mesh::Shape::face, face);
  }

  std::uint32_t material() {
    const std::uint8_t color = element_->color;
    const std::uint8_t opacity = element_->opacity;
    const auto [entry, is_new] = materials_.try_emplace({color, opacity}, materials_.size());
    if (is_new) {
      const std::uint32_t rgb = color < kEgaColors ? kEgaPalette[color] : kUnknownColor;
      const auto channel = [&](int shift) { return (rgb >> shift & 255) / 255.0; };
      const double alpha = style_.dither_opacity ? std::popcount(opacity) / 8.0 : opacity / 255.0;
      mesh_.materials.push_back({cat("color_", +color, "_opacity_", +opacity),
                                 {channel(16), channel(8), channel(0), alpha},
                                 alpha < 1 ? Mesh::Alpha::blend : Mesh::Alpha::opaque,
                                 {}});
    }
    return entry->second;
  }

  const MeshStyle& style_;
  const Element* element_ = nullptr;
  Mesh mesh_;
  std::map<std::pair<std::uint8_t, std::uint8_t>, std::uint32_t> materials_;
};

}  // namespace

Mesh mesh_of(const DetailLevel& level, const MeshStyle& style) {
  return LevelConverter(level, style).take();
}

}  // namespace lockstep::lhx
