#include "extract/mi/surface_state.h"

#include <algorithm>

#include "base/cat.h"

namespace lockstep::mi {
namespace {

enum SurfaceOpcode : std::uint8_t {
  kOtherModeLow = 0xB9,
  kOtherModeHigh = 0xBA,
  kTextureState = 0xBB,
  kLoadPalette = 0xF0,
  kSetTileSize = 0xF2,
  kLoadBlock = 0xF3,
  kLoadTile = 0xF4,
  kSetTile = 0xF5,
  kSetPrimitiveColor = 0xFA,
  kSetCombine = 0xFC,
  kSetTextureImage = 0xFD,
};

constexpr std::uint32_t kFrameSegment = 7;
constexpr std::uint32_t kPaletteMemory = 0x100;
constexpr std::uint32_t kPaletteSize = 256;
constexpr std::uint32_t kForceBlend = 0x4000;
constexpr std::uint32_t kAlphaCutout = 0x1000;
constexpr std::uint64_t kTexelsPerStep = 16;
// Each of these is a plain product of its inputs.
constexpr std::array<std::uint64_t, 6> kKnownCombiners = {0xFC40FE81FFFFF3F9, 0xFC40FFFFFFFFF238,
                                                          0xFC40FFFFFFFFF239, 0xFC20FE80FFFFF3F9,
                                                          0xFCFFFFFFFFFE793C, 0xFCFFFFFFFFFE773B};

// The window that SETTILESIZE and LOADTILE describe, in texels; nothing if it is inside out.
std::optional<std::array<std::uint32_t, 2>> window_size(const GraphicsCommand& command) {
  if (command.w1(23, 12) < command.w0(23, 12) || command.w1(11, 0) < command.w0(11, 0)) return {};
  return std::array{(command.w1(23, 12) - command.w0(23, 12)) / 4 + 1,
                    (command.w1(11, 0) - command.w0(11, 0)) / 4 + 1};
}

}  // namespace

bool SurfaceState::apply(const GraphicsCommand& command) {
  switch (const std::uint32_t opcode = command.w0(31, 24)) {
    case kOtherModeLow:
    case kOtherModeHigh:
      set_other_mode(command, opcode == kOtherModeLow ? mode_low_ : mode_high_);
      break;
    case kTextureState:
      texture_on_ = command.w0(7, 0) != 0;
      first_tile_ = command.w0(10, 8);
      scale_ = {static_cast<std::uint16_t>(command.w1(31, 16)),
                static_cast<std::uint16_t>(command.w1(15, 0))};
      break;
    case kLoadPalette:
      load_palette(command);
      break;
    case kSetTileSize:
      set_tile_size(command);
      break;
    case kLoadBlock:
    case kLoadTile:
      load_texels(command, opcode == kLoadBlock);
      break;
    case kSetTile:
      set_tile(command);
      break;
    case kSetPrimitiveColor:
      primitive_color_ = texel_color({TexelFormat::Kind::rgba, 32}, command.second);
      break;
    case kSetCombine:
      set_combiner(command);
      break;
    case kSetTextureImage:
      source_ = {command.pointer(), 4U << command.w0(20, 19), command.w0(11, 0) + 1};
      break;
    default:
      return false;
  }
  material_.reset();
  return true;
}

void SurfaceState::expect_texture(bool textured) {
  texture_expected_ = textured;
  // The game's own list sets a state that fits, whatever was set before.
  if (combiner_ && combiner_->color.texture0 != textured) combiner_.reset();
  texture_on_ = texture_on_ || textured;
  material_.reset();
}

void SurfaceState::set_other_mode(const GraphicsCommand& command, std::uint32_t& mode) {
  const std::uint32_t shift = command.w0(15, 8);
  const std::uint32_t count = command.w0(7, 0);
  if (shift + count > 32) {
    return reading_.file.fail(
        command.offset, cat("mode bits ", shift, " to ", shift + count - 1, " are out of range"));
  }
  const auto mask = static_cast<std::uint32_t>(((std::uint64_t{1} << count) - 1) << shift);
  mode = (mode & ~mask) | command.second;
}

void SurfaceState::set_tile(const GraphicsCommand& command) {
  Tile& tile = tiles_[command.w1(26, 24)];
  tile.format = {static_cast<TexelFormat::Kind>(command.w0(23, 21)), 4U << command.w0(20, 19)};
  tile.memory = command.w0(8, 0);
  tile.palette = command.w1(23, 20);
  for (const unsigned axis : {0, 1}) {
    const auto field = [&](unsigned high, unsigned low) {
      return command.w1(high + 10 * axis, low + 10 * axis);
    };
    const bool clamps = field(9, 9) != 0 || field(7, 4) == 0;
    const Mesh::Wrap beyond = field(8, 8) != 0 ? Mesh::Wrap::mirror : Mesh::Wrap::repeat;
    tile.sampling.wrap[axis] = clamps ? Mesh::Wrap::clamp : beyond;
    tile.sampling.shift[axis] = field(3, 0);
  }
}

void SurfaceState::set_tile_size(const GraphicsCommand& command) {
  Tile& tile = tiles_[command.w1(26, 24)];
  tile.sampling.origin = {command.w0(23, 12), command.w0(11, 0)};
  const std::optional<Size> size = window_size(command);
  if (!tile.size) tile.size = size;
  // Only the first window after a load is the size of the image.
  if (const auto load = loads_.find(tile.memory); load != loads_.end() && !load->second.size) {
    load->second.size = tile.size = size;
  }
}

void SurfaceState::set_combiner(const GraphicsCommand& c) {
  const auto inputs = [](std::initializer_list<std::uint32_t> operands) {
    const auto uses = [&](std::uint32_t input) {
      return std::find(operands.begin(), operands.end(), input) != operands.end();
    };
    return Inputs{uses(1), uses(2), uses(3), uses(4)};
  };
  // Operands a to d of (a - b) * c + d, for the first cycle and then for the second.
  combiner_ = {inputs({c.w0(23, 20), c.w1(31, 28), c.w0(19, 15), c.w1(17, 15), c.w0(8, 5),
                       c.w1(27, 24), c.w0(4, 0), c.w1(8, 6)}),
               inputs({c.w0(14, 12), c.w1(14, 12), c.w0(11, 9), c.w1(11, 9), c.w1(23, 21),
                       c.w1(5, 3), c.w1(20, 18), c.w1(2, 0)})};
  const std::uint64_t whole = std::uint64_t{c.first} << 32 | c.second;
  if (std::find(kKnownCombiners.begin(), kKnownCombiners.end(), whole) == kKnownCombiners.end()) {
    reading_.warn_once(
        c.offset, "combiner " + hex_number(whole) + " is exported as the product of its inputs");
  }
}

void SurfaceState::load_texels(const GraphicsCommand& command, bool is_block) {
  if (!source_) return reading_.file.fail(command.offset, "texels are loaded before any SETTIMG");
  const auto [pointer, bits, width] = *source_;
  const unsigned fraction_bits = is_block ? 0 : 2;
  const std::uint64_t left = command.w0(23, 12 + fraction_bits);
  const std::uint64_t top = command.w0(11, fraction_bits);
  Load load{.pointer = pointer, .skipped_bytes = (top * width + left) * bits / 8};
  if (is_block) {
    load.bytes = ((command.w1(23, 12) + 1) * bits + 7) / 8;
    if (command.w1(11, 0) == 0) {
      reading_.warn_once(command.offset, "a load has no row step; its odd rows may be scrambled");
    }
  } else if (const auto size = window_size(command)) {
    load.row_bytes = (width * bits + 7) / 8;
    load.bytes = ((*size)[1] - 1) * load.row_bytes + ((*size)[0] * bits + 7) / 8;
  }
  if (pointer.segment() == reading_.own_segment()) {
    reading_.follow(pointer, load.skipped_bytes + load.bytes, "a texture");
  }
  loads_[tiles_[command.w1(26, 24)].memory] = load;
  texture_expected_ = true;
}

void SurfaceState::load_palette(const GraphicsCommand& command) {
  CheckedReader& file = reading_.file;
  if (!source_) return file.fail(command.offset, "a palette is loaded before any SETTIMG");
  const std::uint32_t memory = tiles_[command.w1(26, 24)].memory;
  const std::uint32_t count = command.w1(23, 14) + 1;
  if (memory < kPaletteMemory || memory + count > kPaletteMemory + kPaletteSize) {
    return file.fail(command.offset, cat("a palette of ", count, " at texture memory ",
                                         hex_number(memory), " is out of range"));
  }
  if (source_->pointer.segment() != reading_.own_segment()) return palette_.clear();
  file.at(reading_.follow(source_->pointer, 2 * count, "a palette"));
  reading_.spend(command.offset, count / kTexelsPerStep);
  for (std::uint32_t index = 0; index < count; ++index) {
    palette_[memory - kPaletteMemory + index] = file.u16();
  }
}

std::uint32_t SurfaceState::material(std::uint64_t offset) {
  if (!material_) {
    std::vector<Material>& materials = reading_.model.materials;
    const auto [entry, is_new] =
        reading_.material_indices.try_emplace(current_material(offset), materials.size());
    if (is_new) materials.push_back(entry->first);
    material_ = entry->second;
  }
  return *material_;
}

Material SurfaceState::current_material(std::uint64_t offset) {
  const Inputs usual{.texture0 = texture_expected_ && !loads_.empty(), .shade = true};
  const auto [color, alpha] = combiner_.value_or(Combiner{usual, usual});
  Material material{.uses_vertex_color = color.shade, .uses_vertex_alpha = alpha.shade};
  if (color.primitive) std::copy_n(primitive_color_.begin(), 3, material.color.begin());
  if (alpha.primitive) material.color[3] = primitive_color_[3];
  if ((mode_low_ & kAlphaCutout) != 0) material.alpha = Mesh::Alpha::cutout;
  if ((mode_low_ & kForceBlend) != 0) material.alpha = Mesh::Alpha::blend;
  if (texture_on_ && (color.texture0 || alpha.texture0)) add_layer(material, first_tile_, offset);
  if (texture_on_ && color.texture1) add_layer(material, (first_tile_ + 1) % 8, offset);
  return material;
}

void SurfaceState::add_layer(Material& material, std::uint32_t tile_number, std::uint64_t offset) {
  const Tile& tile = tiles_[tile_number];
  const auto load = loads_.find(tile.memory);
  if (load == loads_.end() || !tile.size) {
    return reading_.warn_once(offset, cat("tile ", tile_number, " is used but holds no texture"));
  }
  if (!tile.format.is_supported()) {
    return reading_.warn_once(offset, "texel format " + tile.format.name() + " is not decoded");
  }
  const TexelLayout layout = layout_of(tile, load->second, load->second.size.value_or(*tile.size));
  if (const std::optional<std::uint32_t> texture = texture_of(load->second, layout)) {
    material.layers.emplace_back(tile.sampling).texture = *texture;
  }
}

TexelLayout SurfaceState::layout_of(const Tile& tile, const Load& load, const Size& size) {
  const std::uint64_t packed_row = (std::uint64_t{size[0]} * tile.format.bits + 7) / 8;
  TexelLayout layout{
      tile.format, size[0], size[1], load.row_bytes != 0 ? load.row_bytes : packed_row, 0, {}};
  if ((size[1] - 1) * layout.row_bytes + packed_row > load.bytes) {
    reading_.warn_once(load.pointer.place, "a texture is larger than the amount that is loaded");
  }
  if (tile.format.kind != TexelFormat::Kind::indexed) return layout;
  layout.first_index = tile.format.bits == 4 ? 16 * tile.palette : 0;
  const std::uint32_t palette_mode = GraphicsCommand::bits(mode_high_, 15, 14);
  if (palette_mode < 2 || palette_.empty()) {
    reading_.warn_once(load.pointer.place,
                       "an indexed texture has no palette; it is shown in greys");
    return layout;
  }
  const auto kind =
      palette_mode == 2 ? TexelFormat::Kind::rgba : TexelFormat::Kind::intensity_alpha;
  reading_.spend(load.pointer.place, kPaletteSize / kTexelsPerStep);
  layout.palette.resize(kPaletteSize);
  for (const auto& [index, color] : palette_)
    layout.palette[index] = texel_color({kind, 16}, color);
  return layout;
}

std::optional<std::uint32_t> SurfaceState::texture_of(const Load& load, const TexelLayout& layout) {
  Model& model = reading_.model;
  const Pointer& pointer = load.pointer;
  const bool changes = pointer.segment() == kFrameSegment && !model.frame_offsets.empty();
  if (!changes && pointer.segment() != reading_.own_segment()) {
    reading_.warn_once(pointer.place,
                       cat("a texture in segment ", pointer.segment(), " is not in this file"));
    return std::nullopt;
  }
  const auto [entry, is_new] = reading_.texture_indices.try_emplace(
      {pointer.value + load.skipped_bytes, layout}, model.textures.size());
  if (!is_new) return entry->second;
  Texture& texture = model.textures.emplace_back(Texture{layout.format, {0}, {}});
  if (changes) texture.offsets = model.frame_offsets;
  for (std::uint64_t& offset : texture.offsets) {
    offset += pointer.offset() + load.skipped_bytes;
    if (!reading_.spend(pointer.place, 1 + layout.width * layout.height / kTexelsPerStep)) break;
    texture.frames.push_back(read_texels(reading_.file, offset, layout));
  }
  return entry->second;
}

}  // namespace lockstep::mi
