#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "extract/mi/model.h"

namespace lockstep::mi {

/// A segmented pointer, and where it was read.
struct Pointer {
  [[nodiscard]] std::uint32_t segment() const { return value >> 24; }
  [[nodiscard]] std::uint32_t offset() const { return value & 0xFFFFFF; }

  std::uint64_t place = 0;
  std::uint32_t value = 0;
};

/// One display-list command.
struct GraphicsCommand {
  /// Bits `high` down to `low` of the first or the second word.
  [[nodiscard]] std::uint32_t w0(unsigned high, unsigned low) const {
    return bits(first, high, low);
  }
  [[nodiscard]] std::uint32_t w1(unsigned high, unsigned low) const {
    return bits(second, high, low);
  }
  [[nodiscard]] Pointer pointer() const { return {offset + 4, second}; }
  static std::uint32_t bits(std::uint32_t word, unsigned high, unsigned low) {
    return word << (31 - high) >> (31 - high + low);
  }

  std::uint64_t offset = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

/// What the parts of the model reader share while one file is read.
class ModelReading {
 public:
  struct TextureKey {
    auto operator<=>(const TextureKey&) const = default;
    std::uint64_t address = 0;
    TexelLayout layout;
  };

  ModelReading(CheckedReader& reader, ModelKind kind);

  Pointer read_pointer() { return {file.offset(), file.u32()}; }
  [[nodiscard]] std::uint32_t own_segment() const { return model.kind == ModelKind::level ? 4 : 1; }
  /// The offset of `size` bytes of this file; else a refusal that calls them `what`.
  std::uint64_t follow(const Pointer& pointer, std::uint64_t size, std::string_view what);
  /// Shared nodes and lists let a small file ask for endless work, so work is rationed.
  /// Returns whether reading can go on.
  bool spend(std::uint64_t offset, std::uint64_t steps = 1);
  void warn_once(std::uint64_t offset, const std::string& message);

  CheckedReader& file;
  ImportResult result{.parser = "mi-model"};
  Model model;
  std::map<TextureKey, std::uint32_t> texture_indices;
  std::map<Material, std::uint32_t> material_indices;

 private:
  std::uint64_t steps_left_;
  std::set<std::string> warned_;
};

/// Interprets an F3DEX display list from a fresh state, adding to the model.
void run_display_list(ModelReading& reading, const Pointer& list);

}  // namespace lockstep::mi
