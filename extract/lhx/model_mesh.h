#pragma once

#include <optional>

#include "extract/lhx/model.h"
#include "extract/shared/mesh.h"

namespace lockstep::lhx {

/// How to show the things that a mesh format lacks. Lengths are in model units.
struct MeshStyle {
  static constexpr double kDefaultGap = 0.1;
  static constexpr double kDefaultSize = 1;

  bool y_up = false;
  bool keep_inverted = true;
  /// Two faces, each moved this far along its own normal; else one face.
  std::optional<double> two_sided_gap = kDefaultGap;
  /// Lines become bars of this width.
  std::optional<double> bar_width;
  /// Points become icosahedra of this radius.
  std::optional<double> point_radius;
  /// Spheres become icosahedra; else comments.
  bool solid_spheres = true;
  /// Opacity is the share of set bits; else the byte over 255.
  bool dither_opacity = false;
};

/// The level's vertices come first, in order, and then any that the style adds.
[[nodiscard]] Mesh mesh_of(const DetailLevel& level, const MeshStyle& style);

}  // namespace lockstep::lhx
