#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "extract/mi/model_reading.h"

namespace lockstep::mi {

/// The part of a display list's state that decides how a triangle looks: texture loads, tiles,
/// the combiner and the render mode.
class SurfaceState {
 public:
  explicit SurfaceState(ModelReading& reading) : reading_(reading) {}

  /// False if the command is not one of those.
  bool apply(const GraphicsCommand& command);
  /// A list outside the file is known to prepare for triangles with, or without, a texture.
  void expect_texture(bool textured);
  /// The model's material for a triangle drawn now, by the command at `offset`.
  std::uint32_t material(std::uint64_t offset);
  [[nodiscard]] const std::array<std::uint16_t, 2>& texture_scale() const { return scale_; }

 private:
  using Size = std::array<std::uint32_t, 2>;
  struct SourceImage {
    Pointer pointer;
    std::uint64_t bits = 0;
    std::uint64_t width = 0;
  };
  struct Load {
    Pointer pointer;
    std::uint64_t skipped_bytes = 0;
    std::uint64_t row_bytes = 0;  ///< 0 if the rows follow each other.
    std::uint64_t bytes = 0;
    std::optional<Size> size;
  };
  struct Tile {
    TexelFormat format;
    std::uint32_t memory = 0;
    std::uint32_t palette = 0;
    TextureLayer sampling;
    std::optional<Size> size;
  };
  struct Inputs {
    bool texture0 = false;
    bool texture1 = false;
    bool primitive = false;
    bool shade = false;
  };
  struct Combiner {
    Inputs color;
    Inputs alpha;
  };

  void set_tile(const GraphicsCommand& command);
  void set_tile_size(const GraphicsCommand& command);
  void set_combiner(const GraphicsCommand& command);
  void set_other_mode(const GraphicsCommand& command, std::uint32_t& mode);
  void load_texels(const GraphicsCommand& command, bool is_block);
  void load_palette(const GraphicsCommand& command);
  Material current_material(std::uint64_t offset);
  void add_layer(Material& material, std::uint32_t tile_number, std::uint64_t offset);
  TexelLayout layout_of(const Tile& tile, const Load& load, const Size& size);
  std::optional<std::uint32_t> texture_of(const Load& load, const TexelLayout& layout);

  ModelReading& reading_;
  std::optional<SourceImage> source_;
  std::map<std::uint32_t, Load> loads_;  ///< By address in texture memory.
  std::map<std::uint32_t, std::uint16_t> palette_;
  std::array<Tile, 8> tiles_;
  std::uint32_t first_tile_ = 0;
  std::array<std::uint16_t, 2> scale_ = {0xFFFF, 0xFFFF};
  bool texture_on_ = true;
  bool texture_expected_ = true;
  std::optional<Combiner> combiner_;
  Rgba primitive_color_ = kWhite;
  std::uint32_t mode_low_ = 0;
  std::uint32_t mode_high_ = 0;
  std::optional<std::uint32_t> material_;
};

}  // namespace lockstep::mi
