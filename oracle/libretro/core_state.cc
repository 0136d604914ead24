#include "oracle/libretro/core_state.h"

namespace lockstep {

std::span<std::uint8_t> CoreState::whole() {
  if (!is_taken_ && !save_(bytes_).ok()) bytes_.clear();
  is_taken_ = true;
  return {reinterpret_cast<std::uint8_t*>(bytes_.data()), bytes_.size()};
}

std::span<std::uint8_t> CoreState::find(Field& field) {
  const std::span<std::uint8_t> state = whole();
  if (field.tag_at > bytes_.size() ||
      bytes_.compare(field.tag_at, field.tag.size(), field.tag) != 0) {
    field.tag_at = bytes_.find(field.tag);
    if (field.tag_at == std::string::npos) return {};
  }
  const std::size_t start = field.tag_at + field.tag.size() + field.skip;
  if (start > state.size() || field.size > state.size() - start) return {};
  return state.subspan(start, field.size);
}

bool CoreState::holds(const std::uint8_t* byte) const {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(byte) - reinterpret_cast<std::uintptr_t>(bytes_.data());
  return is_taken_ && offset < bytes_.size();
}

}  // namespace lockstep
