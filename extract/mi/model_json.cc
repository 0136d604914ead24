#include <cmath>

#include "base/json_writer.h"
#include "extract/mi/model.h"

namespace lockstep::mi {
namespace {

void write_members(JsonWriter& json, const Vertex& vertex) {
  json.field("offset", vertex.offset).field("position", vertex.position).field("st", vertex.st);
  json.field("texture_scale", vertex.texture_scale);
  const auto [red, green, blue, alpha] = vertex.color;
  if (vertex.lit) {
    json.key("normal").begin_array();
    for (const std::uint8_t part : {red, green, blue}) json.value(static_cast<std::int8_t>(part));
    json.end_array().field("generated_st", vertex.generated_st);
  } else {
    json.field("color", std::array{red, green, blue});
  }
  json.field("alpha", alpha);
  if (vertex.joint) json.field("joint", *vertex.joint);
}

void write_members(JsonWriter& json, const Triangle& triangle) {
  json.field("vertices", triangle.vertices).field("material", triangle.material);
}

void write_members(JsonWriter& json, const Material& material) {
  json.field("color", material.color).field("uses_vertex_color", material.uses_vertex_color);
  json.field("uses_vertex_alpha", material.uses_vertex_alpha)
      .field("alpha", name_of(material.alpha));
  json.key("layers").begin_array();
  for (const TextureLayer& layer : material.layers) {
    json.begin_object().field("texture", layer.texture);
    json.field("wrap", std::array{name_of(layer.wrap[0]), name_of(layer.wrap[1])});
    json.field("shift", layer.shift).field("origin", layer.origin).end_object();
  }
  json.end_array();
}

void write_members(JsonWriter& json, const Texture& texture) {
  json.field("format", texture.format.name()).field("width", texture.frames[0].width);
  json.field("height", texture.frames[0].height).field("offsets", texture.offsets);
}

void write_members(JsonWriter& json, const Joint& joint) {
  json.field("length", joint.length).field("first_child", joint.first_child);
  json.field("next_sibling", joint.next_sibling);
}

void write_members(JsonWriter& json, const Group& group) {
  json.field("offset", group.offset).field("number", group.number).field("flags", group.flags);
  json.field("box", group.box).field("position", group.position).field("lists", group.lists);
  json.field("first_triangle", group.first_triangle).field("triangle_count", group.triangle_count);
}

void write_members(JsonWriter& json, const Placement& placement) {
  json.field("offset", placement.offset).field("name", placement.name);
  json.field("position", placement.position).key("rotation").begin_array();
  for (const float angle : placement.rotation) {
    json.raw(std::isfinite(angle) ? decimal_text(angle) : "null");
  }
  json.end_array();
}

template <class Record>
void write_records(JsonWriter& json, std::string_view name, const std::vector<Record>& records) {
  json.key(name).begin_array();
  for (const Record& record : records) {
    write_members(json.begin_object(), record);
    json.end_object();
  }
  json.end_array();
}

}  // namespace

void write_json(JsonWriter& json, const Model& model) {
  json.begin_object().field("kind", name_of(model.kind));
  json.field("triangle_count", model.triangles.size());
  if (model.kind == ModelKind::static_model) {
    json.field("box_corners", model.box_corners).field("frame_offsets", model.frame_offsets);
  } else if (model.kind == ModelKind::animated) {
    write_records(json, "joints", model.joints);
  } else {
    write_records(json.field("extent", model.extent), "groups", model.groups);
    write_records(json, "placements", model.placements);
  }
  write_records(json, "textures", model.textures);
  write_records(json, "materials", model.materials);
  write_records(json, "vertices", model.vertices);
  write_records(json, "triangles", model.triangles);
  json.end_object();
}

}  // namespace lockstep::mi
