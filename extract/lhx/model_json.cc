#include "base/json_writer.h"
#include "extract/lhx/model.h"

namespace lockstep::lhx {
namespace {

void write_element(JsonWriter& json, const Element& element) {
  constexpr std::array kKinds = {"polygon", "line", "point", "sphere", "effect"};
  constexpr std::array kSides = {"two_sided", "invisible", "one_sided", "inverted"};
  json.begin_object().field("offset", element.offset).field("type", element.type);
  json.field("kind", kKinds[static_cast<std::size_t>(element.kind())]);
  if (element.kind() == Element::Kind::polygon) {
    json.field("sides", kSides[static_cast<std::size_t>(element.sides())]);
  }
  if (element.kind() == Element::Kind::sphere) json.field("radius", element.radius);
  json.field("id", element.id).field("color", element.color).field("opacity", element.opacity);
  json.field("indices", element.indices).end_object();
}

void write_level(JsonWriter& json, const DetailLevel& level) {
  json.begin_object().field("offset", level.offset).field("flags", level.flags);
  json.field("declared_vertices", level.declared_vertices);
  json.field("declared_polygons", level.declared_polygons).field("callback", level.callback);
  json.field("vertex_address", level.vertex_address).field("tree_root", level.tree_root);
  json.field("vertices", level.vertices).key("elements").begin_array();
  for (const Element& element : level.elements) write_element(json, element);
  json.end_array().key("nodes").begin_array();
  for (const TreeNode& node : level.nodes) {
    json.begin_object().field("offset", node.offset).field("type", node.type);
    json.field("kind", node.is_leaf() ? "leaf" : "split");
    json.field("addresses", node.addresses).end_object();
  }
  json.end_array().end_object();
}

}  // namespace

void write_json(JsonWriter& json, const Model& model) {
  json.begin_object().key("levels").begin_array();
  for (const DetailLevel& level : model.levels) write_level(json, level);
  json.end_array().end_object();
}

}  // namespace lockstep::lhx
