#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "extract/shared/writers.h"

namespace lockstep {
namespace {

// In OBJ and MTL, a backslash at the end of a line joins the next one to it.
std::string obj_comment(const std::string& text) {
  return "# " + printable(text) + (text.ends_with('\\') ? ".\n" : "\n");
}

std::string obj_record(std::string keyword, std::initializer_list<double> numbers) {
  for (const double number : numbers) keyword += " " + decimal_text(number);
  return keyword + "\n";
}

std::string obj_heading(const Mesh& mesh) {
  std::string text;
  for (const std::string& line : mesh.provenance) text += obj_comment(line);
  return text;
}

std::string png_name(const std::string& stem, const Mesh::Texture& texture) {
  return stem + "-" + texture.name + ".png";
}

std::string mtl_layer(const Mesh& mesh, const Mesh::Material& material, std::size_t index,
                      const std::string& name) {
  const Mesh::TextureLayer& layer = material.layers[index];
  const std::string file = png_name(name, mesh.textures[layer.texture]);
  if (index > 0) return obj_comment("also multiplied by " + file + ", which MTL cannot express");
  std::string text;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (layer.wrap[axis] != Mesh::Wrap::mirror) continue;
    text += obj_comment(std::string("mirrored in ") + "uv"[axis] + "; MTL can only repeat it");
  }
  const bool clamped = layer.wrap[0] == Mesh::Wrap::clamp && layer.wrap[1] == Mesh::Wrap::clamp;
  return text + "map_Kd " + (clamped ? "-clamp on " : "") + file + "\n";
}

std::string mtl_text(const Mesh& mesh, const std::string& name) {
  std::string text = obj_heading(mesh);
  for (const Mesh::Material& material : mesh.materials) {
    const auto [red, green, blue, alpha] = material.color;
    text += "\nnewmtl " + material.name + "\n";
    text += obj_record("Ka", {red, green, blue}) + obj_record("Kd", {red, green, blue});
    text += "illum 1\n" + obj_record("d", {alpha});
    for (std::size_t layer = 0; layer < material.layers.size(); ++layer) {
      text += mtl_layer(mesh, material, layer, name);
    }
  }
  return text;
}

std::string obj_vertices(const Mesh& mesh) {
  std::string text;
  for (const Mesh::Vertex& vertex : mesh.vertices) {
    const auto [x, y, z] = vertex.position;
    const Rgba& color = vertex.color;
    text += mesh.has_vertex_colors
                ? obj_record("v", {x, y, z, color[0] / 255.0, color[1] / 255.0, color[2] / 255.0})
                : obj_record("v", {x, y, z});
  }
  if (mesh.textures.empty()) return text;
  for (const Mesh::Vertex& vertex : mesh.vertices) {
    text += obj_record("vt", {vertex.uv[0][0], 1 - vertex.uv[0][1]});  // OBJ counts v upward.
  }
  return text;
}

std::string obj_element(const Mesh::Primitive& primitive, bool textured) {
  using enum Mesh::Shape;
  std::string text = primitive.shape == face ? "f" : primitive.shape == line ? "l" : "p";
  for (const std::uint32_t index : primitive.vertices) {
    const std::string number = std::to_string(index + 1);
    text += " " + number + (textured ? "/" + number : "");
  }
  return text + "\n";
}

std::string obj_part(const Mesh& mesh, const Mesh::Part& part) {
  std::string text = "o " + part.name + "\n";
  const Mesh::Material* current = nullptr;
  for (const Mesh::Primitive& primitive : part.primitives) {
    if (!primitive.comment.empty()) text += obj_comment(primitive.comment);
    if (primitive.shape == Mesh::Shape::none) continue;
    const Mesh::Material& material = mesh.materials[primitive.material];
    if (current != &material) text += "usemtl " + material.name + "\n";
    current = &material;
    text += obj_element(primitive, !material.layers.empty());
  }
  return text;
}

std::string obj_text(const Mesh& mesh, const std::string& name) {
  std::string text = obj_heading(mesh) + obj_comment(mesh.z_up ? "Z is up" : "Y is up");
  text += "mtllib " + name + ".mtl\n" + obj_vertices(mesh);
  for (const Mesh::Part& part : mesh.parts) text += obj_part(mesh, part);
  for (const auto& [marker, at] : mesh.markers) {
    text += obj_record("# marker " + printable(marker) + " at", {at.x, at.y, at.z});
  }
  return text;
}

}  // namespace

std::vector<OutputFile> obj_files(const Mesh& mesh, const std::string& stem) {
  const std::string name = stem.substr(stem.rfind('/') + 1);
  std::vector<OutputFile> files;
  files.reserve(mesh.textures.size() + 2);
  for (const Mesh::Texture& texture : mesh.textures) {
    files.push_back({png_name(stem, texture), encode_png(texture.image)});
  }
  files.push_back({stem + ".mtl", mtl_text(mesh, name)});
  files.push_back({stem + ".obj", obj_text(mesh, name)});
  return files;
}

}  // namespace lockstep
