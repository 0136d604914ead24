#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/check.h"
#include "base/json_text.h"
#include "sim/toolkit/padding.h"

namespace lockstep {

/// UTF-8 text of up to `Capacity` bytes, stored in place. In a state it is a JSON string.
/// Text in a game's own character set belongs in a FixedVector of bytes.
template <std::size_t Capacity>
class FixedString {
  static_assert(Capacity > 0);

 public:
  constexpr FixedString() = default;
  /// Aborts where append would refuse.
  constexpr explicit FixedString(std::string_view text) {
    LOCKSTEP_CHECK(append(text) && "a FixedString takes UTF-8 up to its capacity");
  }

  [[nodiscard]] static constexpr std::size_t capacity() { return Capacity; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr std::string_view view() const { return {bytes_.data(), size_}; }

  /// False, with nothing changed, if the text does not fit or is not UTF-8.
  [[nodiscard]] constexpr bool append(std::string_view text) {
    if (text.size() > Capacity - size_ || !is_utf8(text)) return false;
    for (const char byte : text) bytes_[size_++] = byte;
    return true;
  }

  /// Refuses as append does.
  [[nodiscard]] constexpr bool assign(std::string_view text) {
    FixedString fresh;
    if (!fresh.append(text)) return false;
    *this = fresh;
    return true;
  }

  /// Removes the last character, however many bytes it has, if there is one.
  constexpr void pop_back() {
    while (size_ > 0) {
      const bool continues = (bytes_[--size_] & 0xC0) == 0x80;
      bytes_[size_] = 0;
      if (!continues) break;
    }
  }

  constexpr void clear() { *this = {}; }

  constexpr bool operator==(const FixedString& other) const { return view() == other.view(); }
  constexpr auto operator<=>(const FixedString& other) const { return view() <=> other.view(); }
  constexpr bool operator==(std::string_view text) const { return view() == text; }

 private:
  friend struct Field<FixedString>;

  static constexpr bool is_utf8(std::string_view text) {
    while (const std::size_t length = utf8_sequence_length(text)) text.remove_prefix(length);
    return text.empty();
  }

  std::array<char, Capacity> bytes_{};  // Zero beyond the text.
  UintFor<Capacity> size_ = 0;
};

template <std::size_t Capacity>
struct Field<FixedString<Capacity>>
    : PlainField<sizeof(UintFor<Capacity>) + Capacity, max_json_string_size(Capacity)> {
  using Size = UintFor<Capacity>;

  template <bool WithHidden>
  static char* write(const FixedString<Capacity>& text, char* out) {
    return write_json_string(text.view(), out);
  }

  static void pack(const FixedString<Capacity>& text, PackCursor& to) {
    Field<Size>::pack(text.size_, to);
    std::memcpy(to.keyed, text.bytes_.data(), Capacity);
    to.keyed += Capacity;
  }

  static bool unpack(FixedString<Capacity>& text, UnpackCursor& from) {
    Size size = 0;
    Field<Size>::unpack(size, from);
    const std::string_view room(reinterpret_cast<const char*>(from.keyed), Capacity);
    from.keyed += Capacity;
    return size <= Capacity && text.assign(room.substr(0, size)) &&
           room.find_first_not_of('\0', size) == std::string_view::npos;
  }

  static constexpr bool kHasSpareCapacity = true;

  static void pack_used(const FixedString<Capacity>& text, PackCursor& to) {
    Field<Size>::pack(text.size_, to);
    std::memcpy(to.keyed, text.bytes_.data(), text.size_);
    to.keyed += text.size_;
  }

  static bool unpack_used(FixedString<Capacity>& text, UnpackCursor& from) {
    Size size = 0;
    Field<Size>::unpack(size, from);
    if (size > Capacity) return false;
    const std::string_view held(reinterpret_cast<const char*>(from.keyed), size);
    from.keyed += size;
    return text.assign(held);
  }
};

}  // namespace lockstep
