#include "absl/strings/escaping.h"
#include "base/embedded.h"
#include "base/json_writer.h"
#include "extract/shared/writers.h"

namespace lockstep {

std::span<const EmbeddedFile> mesh_viewer_files();

namespace {

constexpr std::array kViewerShapes = {"face", "line", "points"};

void write_decimals(JsonWriter& json, std::span<const double> numbers) {
  json.begin_array();
  for (const double number : numbers) json.raw(decimal_text(number));
  json.end_array();
}

void write_viewer_position(JsonWriter& json, const Mesh& mesh, const Vec3& at) {
  write_decimals(json.key("position"),
                 mesh.z_up ? std::array{at.x, at.z, -at.y} : std::array{at.x, at.y, at.z});
}

void write_viewer_surfaces(JsonWriter& json, const Mesh& mesh) {
  json.key("textures").begin_array();
  for (const auto& [name, image] : mesh.textures) {
    const absl::string_view bytes(reinterpret_cast<const char*>(image.pixels.data()),
                                  image.pixels.size() * sizeof(Rgba));
    json.begin_object().field("width", image.width).field("height", image.height);
    json.field("pixels", absl::Base64Escape(bytes)).end_object();
  }
  json.end_array().key("materials").begin_array();
  for (const Mesh::Material& material : mesh.materials) {
    json.begin_object().field("alpha", name_of(material.alpha));
    write_decimals(json.key("color"), material.color);
    json.key("layers").begin_array();
    for (const Mesh::TextureLayer& layer : material.layers) {
      json.begin_object().field("texture", layer.texture).key("wrap").begin_array();
      for (const Mesh::Wrap wrap : layer.wrap) json.value(name_of(wrap));
      json.end_array().end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

void write_viewer_geometry(JsonWriter& json, const Mesh& mesh) {
  json.key("vertices").begin_array();
  for (const Mesh::Vertex& vertex : mesh.vertices) {
    const auto& [first, second] = vertex.uv;
    write_viewer_position(json.begin_object(), mesh, vertex.position);
    write_decimals(json.key("uv"), std::array{first[0], first[1], second[0], second[1]});
    json.field("color", vertex.color).end_object();
  }
  json.end_array().key("parts").begin_array();
  for (const Mesh::Part& part : mesh.parts) {
    json.begin_object().field("name", part.name).key("primitives").begin_array();
    for (const Mesh::Primitive& primitive : part.primitives) {
      if (primitive.shape == Mesh::Shape::none) continue;
      json.begin_object().field("shape", kViewerShapes[static_cast<std::size_t>(primitive.shape)]);
      json.field("material", primitive.material).field("twoSided", primitive.two_sided);
      json.field("indices", mesh.indices_of(primitive)).end_object();
    }
    json.end_array().end_object();
  }
  json.end_array().key("markers").begin_array();
  for (const Mesh::Marker& marker : mesh.markers) {
    write_viewer_position(json.begin_object().field("name", marker.name), mesh, marker.position);
    json.end_object();
  }
  json.end_array();
}

// JSON that cannot end the script element that holds it.
std::string viewer_data(std::span<const Mesh> meshes) {
  JsonWriter json;
  json.begin_array();
  for (const Mesh& mesh : meshes) {
    json.begin_object().field("name", mesh.name).field("provenance", mesh.provenance);
    json.field("hasVertexColors", mesh.has_vertex_colors);
    write_viewer_surfaces(json, mesh);
    write_viewer_geometry(json, mesh);
    json.end_object();
  }
  std::string escaped;
  for (const char c : json.end_array().text()) {
    if (c == '<') {
      escaped += "\\u003c";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

std::string viewer_page(std::span<const Mesh> meshes) {
  const auto file = [](std::string_view name) {
    return std::string(find_embedded(mesh_viewer_files(), name).value());
  };
  return file("viewer.html") + R"(<script id="meshes" type="application/json">)" +
         viewer_data(meshes) + "</script>\n<script>\n" + file("viewer.js") + "</script>\n";
}

}  // namespace lockstep
