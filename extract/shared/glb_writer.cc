// Follows the glTF 2.0 specification (Khronos), whose numeric codes are those of OpenGL.
#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <tuple>

#include "base/check.h"
#include "base/json_writer.h"
#include "extract/shared/writers.h"

namespace lockstep {
namespace {

constexpr int kGlFloat = 5126;
constexpr int kGlUnsignedInt = 5125;
constexpr int kGlVertexBuffer = 34962;
constexpr int kGlIndexBuffer = 34963;
constexpr std::array kGlModeOfShape = {4, 1, 0};
constexpr std::array kGlWrapMode = {10497, 33648, 33071};
constexpr std::array kGlAlphaMode = {"OPAQUE", "MASK", "BLEND"};
constexpr std::array kGlTypeOfWidth = {"", "SCALAR", "VEC2", "VEC3", "VEC4"};

void append_word(std::string& bytes, std::size_t word) {
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
}

// Exact, since an accessor's bounds must equal the stored floats.
void write_floats(JsonWriter& json, std::span<const double> numbers) {
  json.begin_array();
  for (const double number : numbers) {
    char buffer[32];
    const double stored = static_cast<float>(number);
    json.raw({buffer, std::to_chars(buffer, std::end(buffer), stored).ptr});
  }
  json.end_array();
}

// One of the document's top-level arrays.
struct GltfList {
  JsonWriter json;
  std::size_t size = 0;

  /// Opens the next object, which the caller closes, and returns its index.
  std::size_t open() {
    json.begin_object();
    return size++;
  }
  /// glTF forbids an empty array.
  void write(JsonWriter& out, std::string_view name) const {
    if (size > 0) out.key(name).begin_array().raw(json.text()).end_array();
  }
};

class GlbBuilder {
 public:
  explicit GlbBuilder(const Mesh& mesh) : mesh_(mesh) {
    for (const Mesh::Texture& texture : mesh.textures) add_image(texture);
    for (const Mesh::Part& part : mesh.parts) add_part(part);
    for (const auto& [name, at] : mesh.markers) {
      nodes_.open();
      write_floats(nodes_.json.field("name", name).key("translation"),
                   std::array{at.x, at.y, at.z});
      nodes_.json.end_object();
    }
  }

  [[nodiscard]] std::string bytes() const {
    constexpr std::size_t kHeaderSize = 12;
    std::string text = document();
    text.resize((text.size() + 3) / 4 * 4, ' ');
    std::string chunks;
    append_word(chunks, text.size());
    chunks += "JSON" + text;
    if (!binary_.empty()) {
      append_word(chunks, binary_.size());
      chunks += std::string("BIN\0", 4) + binary_;
    }
    std::string header = "glTF";
    append_word(header, 2);
    append_word(header, kHeaderSize + chunks.size());
    return header + chunks;
  }

 private:
  using Batch = std::tuple<std::uint32_t, bool, Mesh::Shape>;

  std::size_t add_view(const std::string& bytes, int target = 0) {
    const std::size_t index = views_.open();
    views_.json.field("buffer", 0).field("byteOffset", binary_.size());
    if (target != 0) views_.json.field("target", target);
    views_.json.field("byteLength", bytes.size()).end_object();
    binary_ += bytes;
    binary_.resize((binary_.size() + 3) / 4 * 4);
    return index;
  }

  void add_image(const Mesh::Texture& texture) {
    images_.open();
    images_.json.field("name", texture.name).field("mimeType", "image/png");
    images_.json.field("bufferView", add_view(encode_png(texture.image))).end_object();
  }

  // `read` gives up to four numbers for a vertex, of which `width` are stored.
  template <class Read>
  std::size_t add_attribute(std::span<const std::uint32_t> used, std::size_t width, Read read) {
    std::array<double, 4> low = read(mesh_.vertices[used[0]]);
    std::array<double, 4> high = low;
    std::string bytes;
    for (const std::uint32_t vertex : used) {
      const std::array<double, 4> numbers = read(mesh_.vertices[vertex]);
      for (std::size_t axis = 0; axis < width; ++axis) {
        low[axis] = std::min(low[axis], numbers[axis]);
        high[axis] = std::max(high[axis], numbers[axis]);
        append_word(bytes, std::bit_cast<std::uint32_t>(static_cast<float>(numbers[axis])));
      }
    }
    const std::size_t index = accessors_.open();
    JsonWriter& json = accessors_.json;
    json.field("bufferView", add_view(bytes, kGlVertexBuffer)).field("componentType", kGlFloat);
    json.field("count", used.size()).field("type", kGlTypeOfWidth[width]);
    write_floats(json.key("min"), {low.data(), width});
    write_floats(json.key("max"), {high.data(), width});
    json.end_object();
    return index;
  }

  void write_attributes(JsonWriter& json, std::span<const std::uint32_t> used, std::size_t layers) {
    using Vertex = const Mesh::Vertex&;
    using Numbers = std::array<double, 4>;
    const auto position = [](Vertex v) {
      return Numbers{v.position.x, v.position.y, v.position.z};
    };
    const auto color = [](Vertex v) {
      return Numbers{v.color[0] / 255.0, v.color[1] / 255.0, v.color[2] / 255.0,
                     v.color[3] / 255.0};
    };
    const auto joint = [](Vertex v) { return Numbers{v.joint ? *v.joint : -1.0}; };
    json.key("attributes").begin_object().field("POSITION", add_attribute(used, 3, position));
    if (mesh_.has_vertex_colors) json.field("COLOR_0", add_attribute(used, 4, color));
    for (std::size_t layer = 0; layer < layers; ++layer) {
      const auto uv = [&](Vertex v) { return Numbers{v.uv[layer][0], v.uv[layer][1]}; };
      json.field("TEXCOORD_" + std::to_string(layer), add_attribute(used, 2, uv));
    }
    if (mesh_.vertices[used[0]].joint) json.field("_JOINT", add_attribute(used, 1, joint));
    json.end_object();
  }

  void write_texture_use(JsonWriter& json, const Mesh::Material& material, std::size_t index) {
    const Mesh::TextureLayer& layer = material.layers[index];
    const std::size_t sampler = samplers_.open();
    samplers_.json.field("wrapS", kGlWrapMode[static_cast<std::size_t>(layer.wrap[0])]);
    samplers_.json.field("wrapT", kGlWrapMode[static_cast<std::size_t>(layer.wrap[1])])
        .end_object();
    json.begin_object().field("index", textures_.open()).field("texCoord", index).end_object();
    textures_.json.field("sampler", sampler).field("source", layer.texture).end_object();
  }

  std::size_t material_index(std::uint32_t index, bool two_sided) {
    const auto [entry, is_new] =
        written_materials_.try_emplace({index, two_sided}, materials_.size);
    if (!is_new) return entry->second;
    const Mesh::Material& material = mesh_.materials[index];
    JsonWriter& json = materials_.json;
    materials_.open();
    json.field("name", material.name).field("doubleSided", two_sided);
    json.field("alphaMode", kGlAlphaMode[static_cast<std::size_t>(material.alpha)]);
    json.key("extensions").raw(R"({"KHR_materials_unlit":{}})");
    json.key("pbrMetallicRoughness").begin_object().field("metallicFactor", 0);
    write_floats(json.key("baseColorFactor"), material.color);
    if (!material.layers.empty()) write_texture_use(json.key("baseColorTexture"), material, 0);
    json.end_object();
    if (material.layers.size() > 1) {
      write_texture_use(json.key("extras").begin_object().key("multiply_texture"), material, 1);
      json.end_object();
    }
    json.end_object();
    return entry->second;
  }

  void write_primitive(JsonWriter& json, const Batch& batch,
                       const std::vector<std::uint32_t>& indices) {
    const auto [material, two_sided, shape] = batch;
    std::map<std::uint32_t, std::size_t> local;
    std::vector<std::uint32_t> used;
    std::string bytes;
    for (const std::uint32_t vertex : indices) {
      const auto [entry, is_new] = local.try_emplace(vertex, used.size());
      if (is_new) used.push_back(vertex);
      append_word(bytes, entry->second);
    }
    write_attributes(json.begin_object(), used, mesh_.materials[material].layers.size());
    json.field("indices", accessors_.open()).field("material", material_index(material, two_sided));
    json.field("mode", kGlModeOfShape[static_cast<std::size_t>(shape)]).end_object();
    accessors_.json.field("bufferView", add_view(bytes, kGlIndexBuffer)).field("type", "SCALAR");
    accessors_.json.field("componentType", kGlUnsignedInt).field("count", indices.size());
    accessors_.json.end_object();
  }

  void add_part(const Mesh::Part& part) {
    std::map<Batch, std::vector<std::uint32_t>> batches;
    for (const Mesh::Primitive& primitive : part.primitives) {
      for (const std::uint32_t index : mesh_.indices_of(primitive)) {
        batches[{primitive.material, primitive.two_sided, primitive.shape}].push_back(index);
      }
    }
    if (batches.empty()) return;
    nodes_.open();
    nodes_.json.field("name", part.name).field("mesh", meshes_.open()).end_object();
    meshes_.json.field("name", part.name).key("primitives").begin_array();
    for (const auto& [batch, indices] : batches) write_primitive(meshes_.json, batch, indices);
    meshes_.json.end_array().end_object();
  }

  [[nodiscard]] std::string document() const {
    JsonWriter json;
    json.begin_object().key("asset").begin_object().field("version", "2.0");
    json.field("generator", "Lockstep").key("extras").begin_object();
    json.field("provenance", mesh_.provenance).end_object().end_object();
    if (materials_.size > 0) json.key("extensionsUsed").raw(R"(["KHR_materials_unlit"])");
    json.field("scene", 0).key("scenes").begin_array().begin_object().field("name", mesh_.name);
    if (nodes_.size > 0) {
      json.key("nodes").begin_array();
      for (std::size_t node = 0; node < nodes_.size; ++node) json.value(node);
      json.end_array();
    }
    json.end_object().end_array();
    nodes_.write(json, "nodes");
    meshes_.write(json, "meshes");
    materials_.write(json, "materials");
    textures_.write(json, "textures");
    samplers_.write(json, "samplers");
    images_.write(json, "images");
    accessors_.write(json, "accessors");
    views_.write(json, "bufferViews");
    if (!binary_.empty()) {
      json.key("buffers").begin_array().begin_object().field("byteLength", binary_.size());
      json.end_object().end_array();
    }
    return json.end_object().take();
  }

  const Mesh& mesh_;
  std::string binary_;
  GltfList nodes_, meshes_, materials_, textures_, samplers_, images_, accessors_, views_;
  std::map<std::pair<std::uint32_t, bool>, std::size_t> written_materials_;
};

}  // namespace

std::string glb_bytes(const Mesh& mesh) {
  LOCKSTEP_CHECK(!mesh.z_up);
  return GlbBuilder(mesh).bytes();
}

}  // namespace lockstep
