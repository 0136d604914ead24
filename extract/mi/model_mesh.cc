#include <cmath>
#include <map>

#include "base/cat.h"
#include "extract/mi/model.h"

namespace lockstep::mi {
namespace {

template <class Number>
Vec3 vector_of(const std::array<Number, 3>& point) {
  return {static_cast<double>(point[0]), static_cast<double>(point[1]),
          static_cast<double>(point[2])};
}

// In texels, before the tile's shift.
double scaled_coordinate(const Vertex& vertex, std::size_t axis) {
  const std::uint16_t scale = vertex.texture_scale[axis];
  double coordinate = vertex.st[axis];
  if (vertex.generated_st) {
    // The game derives it from the view. This is the reflection that is seen from the front.
    coordinate = (static_cast<std::int8_t>(vertex.color[axis]) + 128) * 128;
  }
  return coordinate / 32 * (scale == 0xFFFF ? 1 : scale / 65536.0);
}

class ModelConverter {
 public:
  ModelConverter(const Model& model, std::size_t frame) : model_(model) {
    mesh_.has_vertex_colors = true;
    add_materials(add_textures(frame));
    if (model.kind == ModelKind::level) {
      add_groups();
    } else {
      add_joints();
    }
    for (const Placement& placement : model.placements) {
      mesh_.markers.push_back({placement.name, vector_of(placement.position)});
    }
  }

  Mesh take() { return std::move(mesh_); }

 private:
  // Returns which of the mesh's textures stands for each of the model's.
  std::vector<std::uint32_t> add_textures(std::size_t frame) {
    std::vector<std::uint32_t> shown;
    for (const Texture& texture : model_.textures) {
      const std::string name = cat("texture", shown.size());
      const bool changes = texture.frames.size() > 1;
      shown.push_back(static_cast<std::uint32_t>(mesh_.textures.size() + (changes ? frame : 0)));
      for (std::size_t index = 0; index < texture.frames.size(); ++index) {
        mesh_.textures.push_back(
            {changes ? cat(name, "-frame", index) : name, texture.frames[index]});
      }
    }
    return shown;
  }

  void add_materials(const std::vector<std::uint32_t>& textures) {
    for (const Material& source : model_.materials) {
      Mesh::Material material{.name = cat("material", mesh_.materials.size()),
                              .alpha = source.alpha};
      const std::size_t channels = source.alpha == Mesh::Alpha::opaque ? 3 : 4;
      for (std::size_t at = 0; at < channels; ++at) material.color[at] = source.color[at] / 255.0;
      for (const TextureLayer& layer : source.layers) {
        material.layers.push_back({textures[layer.texture], layer.wrap});
      }
      mesh_.materials.push_back(std::move(material));
    }
  }

  void add_groups() {
    std::map<std::uint16_t, int> uses;
    for (const Group& group : model_.groups) {
      if (group.triangle_count == 0) continue;
      const int use = ++uses[group.number];
      Mesh::Part part{cat("group", group.number, use > 1 ? cat("-", use) : ""), {}};
      for (std::size_t index = 0; index < group.triangle_count; ++index) {
        add_face(part, model_.triangles[group.first_triangle + index],
                 vector_of(group.position.value_or(Point{})));
      }
      mesh_.parts.push_back(std::move(part));
    }
  }

  // A triangle that spans joints goes to the one that most of its corners have.
  void add_joints() {
    std::map<std::optional<std::uint32_t>, Mesh::Part> parts;
    for (const Triangle& triangle : model_.triangles) {
      const auto joint_of = [&](int corner) {
        return model_.vertices[triangle.vertices[corner]].joint;
      };
      add_face(parts[joint_of(joint_of(1) == joint_of(2) ? 1 : 0)], triangle, {});
    }
    for (auto& [joint, part] : parts) {
      part.name = joint ? cat("joint", *joint) : "model";
      mesh_.parts.push_back(std::move(part));
    }
  }

  void add_face(Mesh::Part& part, const Triangle& triangle, const Vec3& shift) {
    // No list sets a culling mode, so which sides the game shows is unknown.
    Mesh::Primitive face{Mesh::Shape::face, triangle.material, {}, true, ""};
    for (const int corner : {2, 1, 0}) {
      const std::uint32_t index = triangle.vertices[corner];
      const auto [entry, is_new] =
          vertices_.try_emplace({index, triangle.material}, mesh_.vertices.size());
      if (is_new) add_vertex(model_.vertices[index], model_.materials[triangle.material], shift);
      face.vertices.push_back(entry->second);
    }
    part.primitives.push_back(std::move(face));
  }

  void add_vertex(const Vertex& source, const Material& material, const Vec3& shift) {
    Mesh::Vertex vertex{.position = vector_of(source.position) + shift, .joint = source.joint};
    if (material.uses_vertex_color && !source.lit) vertex.color = source.color;
    vertex.color[3] = material.uses_vertex_alpha ? source.color[3] : 255;
    for (std::size_t index = 0; index < material.layers.size(); ++index) {
      const TextureLayer& layer = material.layers[index];
      const Image& image = model_.textures[layer.texture].frames[0];
      for (std::size_t axis = 0; axis < 2; ++axis) {
        const auto code = static_cast<int>(layer.shift[axis]);
        const double texel =
            std::ldexp(scaled_coordinate(source, axis), code <= 10 ? -code : 16 - code);
        vertex.uv[index][axis] =
            (texel - layer.origin[axis] / 4.0) / (axis == 0 ? image.width : image.height);
      }
    }
    mesh_.vertices.push_back(vertex);
  }

  const Model& model_;
  Mesh mesh_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> vertices_;
};

}  // namespace

Mesh mesh_of(const Model& model, std::size_t frame) { return ModelConverter(model, frame).take(); }

}  // namespace lockstep::mi
