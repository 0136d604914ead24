#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/json_text.h"

namespace lockstep {

/// Where the next bytes of a packed state go, or come from. Unkeyed fields are packed after all
/// the others, so that the search key is a prefix of the packed form.
template <class Byte>
struct PackedCursor {
  Byte* keyed;
  Byte* unkeyed;
};
using PackCursor = PackedCursor<std::uint8_t>;
using UnpackCursor = PackedCursor<const std::uint8_t>;

/// The JSON Pointers of the fields with a special role; `*` stands for any index.
struct FieldRoles {
  std::vector<std::string> hidden;
  std::vector<std::string> unkeyed;
};

/// How a type serves as part of a state. Integers, bool, enums, std::array and plain structs are
/// provided. Another type joins by specialising this template with:
///
///     kKeyedSize, kUnkeyedSize   the bytes that pack always writes to each cursor
///     kMaxJsonSize               the most that write produces
///     template <bool WithHidden> static char* write(const T&, char* out)   canonical JSON
///     static void pack(const T&, PackCursor&)     equal values must give equal bytes
///     static bool unpack(T&, UnpackCursor&)       false if no value packs to these bytes
///     static void list_roles(const std::string& pointer, FieldRoles&)
///
/// A container may add `kHasSpareCapacity = true`, with `pack_used` and `unpack_used`. They are
/// like pack and unpack, but write fewer bytes when less is in use.
template <class T>
struct Field {
  static_assert(!std::is_floating_point_v<T>,
                "a state cannot hold floating point: use an integer or lockstep::Fixed");
  static_assert(!std::is_pointer_v<T>, "a state cannot hold a pointer: store an index");
  static_assert(!std::is_same_v<T, char> && !std::is_same_v<T, wchar_t>,
                "plain char is signed on some machines only: use std::int8_t or std::uint8_t");
  static_assert(std::is_scalar_v<T>,
                "this type cannot be part of a state: use integers, enums, std::array, plain "
                "structs and the toolkit's fixed-capacity containers");
};

/// A base for the Field of a type with no hidden or unkeyed parts.
template <std::size_t PackedSize, std::size_t MaxJsonSize>
struct PlainField {
  static constexpr std::size_t kKeyedSize = PackedSize;
  static constexpr std::size_t kUnkeyedSize = 0;
  static constexpr std::size_t kMaxJsonSize = MaxJsonSize;
  static void list_roles(const std::string&, FieldRoles&) {}
};

/// Copies text that is already JSON, and returns the end.
[[gnu::always_inline]] inline char* write_literal(std::string_view text, char* out) {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

namespace detail {

template <class T>
inline constexpr bool kHasSpareCapacity = requires { requires Field<T>::kHasSpareCapacity; };

template <class T>
[[gnu::always_inline]] inline void pack_used(const T& value, PackCursor& to) {
  if constexpr (kHasSpareCapacity<T>) {
    Field<T>::pack_used(value, to);
  } else {
    Field<T>::pack(value, to);
  }
}

template <class T>
[[gnu::always_inline]] inline bool unpack_used(T& value, UnpackCursor& from) {
  if constexpr (kHasSpareCapacity<T>) {
    return Field<T>::unpack_used(value, from);
  } else {
    return Field<T>::unpack(value, from);
  }
}

// Decimal digits of 0 to 9999, four characters each with leading zeros.
inline constexpr auto kDigitQuads = [] {
  std::array<char, 40004> quads{};
  for (std::size_t number = 0; number < 10000; ++number) {
    for (std::size_t place = 4, rest = number; place-- > 0; rest /= 10) {
      quads[4 * number + place] = static_cast<char>('0' + rest % 10);
    }
  }
  return quads;
}();

[[gnu::always_inline]] inline char* write_leading_quad(std::uint32_t number, char* out) {
  const unsigned digits = 1U + (number > 9) + (number > 99) + (number > 999);
  std::memcpy(out, &kDigitQuads[4 * number + 4 - digits], 4);
  return out + digits;
}

// May touch up to 4 bytes however short the number is.
inline char* write_decimal(std::uint64_t number, char* out) {
  if (number < 10'000) return write_leading_quad(static_cast<std::uint32_t>(number), out);
  out = number < 100'000'000 ? write_leading_quad(static_cast<std::uint32_t>(number / 10'000), out)
                             : write_decimal(number / 10'000, out);
  std::memcpy(out, &kDigitQuads[4 * (number % 10'000)], 4);
  return out + 4;
}

template <class T>
concept StateInteger = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char> &&
                       !std::same_as<T, wchar_t> && sizeof(T) <= 8;

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) { enum_names(value); };

// A text of up to `Capacity` bytes, quoted and escaped at compile time.
template <std::size_t Capacity>
struct JsonString {
  constexpr JsonString() = default;
  constexpr explicit JsonString(std::string_view text)
      : size(static_cast<std::size_t>(write_json_string(text, bytes.data()) - bytes.data())) {}

  std::array<char, max_json_string_size(Capacity)> bytes{};
  std::size_t size = 0;
};

// An enum's names, ready to be copied whole: a copy of fixed length needs no call and no branch.
template <NamedEnum T>
struct EnumNames {
  static constexpr auto kNames = enum_names(T{});
  static constexpr std::size_t kLongest = [] {
    std::size_t longest = 0;
    for (const std::string_view name : kNames) longest = std::max(longest, name.size());
    return longest;
  }();
  static constexpr auto kStrings = [] {
    std::array<JsonString<kLongest>, kNames.size()> strings;
    for (std::size_t at = 0; at < strings.size(); ++at) {
      strings[at] = JsonString<kLongest>(kNames[at]);
    }
    return strings;
  }();
  static constexpr std::size_t kMaxJsonSize = [] {
    std::size_t most = 0;
    for (const auto& string : kStrings) most = std::max(most, string.size);
    return most;
  }();
};

}  // namespace detail

/// Packed little-endian on every machine.
template <detail::StateInteger T>
struct Field<T> : PlainField<sizeof(T), std::numeric_limits<T>::digits10 + 3> {
  using Unsigned = std::make_unsigned_t<T>;

  template <bool WithHidden>
  static char* write(T value, char* out) {
    auto magnitude = static_cast<Unsigned>(value);
    if constexpr (std::is_signed_v<T>) {
      *out = '-';
      out += value < 0;
      if (value < 0) magnitude = static_cast<Unsigned>(0 - magnitude);
    }
    if constexpr (sizeof(T) == 1) return detail::write_leading_quad(magnitude, out);
    return detail::write_decimal(magnitude, out);
  }

  [[gnu::always_inline]] static void pack(T value, PackCursor& to) {
    const Unsigned bytes = little_endian(static_cast<Unsigned>(value));
    std::memcpy(to.keyed, &bytes, sizeof bytes);
    to.keyed += sizeof bytes;
  }

  [[gnu::always_inline]] static bool unpack(T& value, UnpackCursor& from) {
    Unsigned bytes;
    std::memcpy(&bytes, from.keyed, sizeof bytes);
    from.keyed += sizeof bytes;
    value = static_cast<T>(little_endian(bytes));
    return true;
  }

 private:
  static Unsigned little_endian(Unsigned bits) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return static_cast<Unsigned>(__builtin_bswap64(bits) >> (64 - 8 * sizeof bits));
#else
    return bits;
#endif
  }
};

template <>
struct Field<bool> : PlainField<1, 5> {
  template <bool WithHidden>
  static char* write(bool value, char* out) {
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result): the caller counts the bytes
    std::memcpy(out, value ? "true," : "false", 5);
    return out + (value ? 4 : 5);
  }
  static void pack(bool value, PackCursor& to) { *to.keyed++ = value ? 1 : 0; }
  static bool unpack(bool& value, UnpackCursor& from) {
    value = *from.keyed != 0;
    return *from.keyed++ <= 1;
  }
};

/// An enum is written as its number, or as a name if its namespace declares, for values from 0:
///
///     constexpr std::array<std::string_view, 2> enum_names(Door) { return {"shut", "open"}; }
template <class T>
  requires std::is_enum_v<T>
struct Field<T> : PlainField<sizeof(T), 0> {
  using Number = std::underlying_type_t<T>;

  static constexpr std::size_t kMaxJsonSize = [] {
    std::size_t most = Field<Number>::kMaxJsonSize;
    if constexpr (detail::NamedEnum<T>) most = std::max(most, detail::EnumNames<T>::kMaxJsonSize);
    return most;
  }();

  template <bool WithHidden>
  static char* write(T value, char* out) {
    if constexpr (detail::NamedEnum<T>) {
      using Names = detail::EnumNames<T>;
      if (const auto index = static_cast<std::size_t>(value); index < Names::kStrings.size()) {
        std::memcpy(out, Names::kStrings[index].bytes.data(), Names::kMaxJsonSize);
        return out + Names::kStrings[index].size;
      }
    }
    return Field<Number>::template write<WithHidden>(static_cast<Number>(value), out);
  }

  static void pack(T value, PackCursor& to) { Field<Number>::pack(static_cast<Number>(value), to); }

  static bool unpack(T& value, UnpackCursor& from) {
    Number number{};
    Field<Number>::unpack(number, from);
    value = static_cast<T>(number);
    return true;
  }
};

/// Writes the elements as a JSON array, in at most max_json_array_size<T>(size) bytes.
template <bool WithHidden, class T>
char* write_json_array(std::span<const T> elements, char* out) {
  *out++ = '[';
  for (const T& element : elements) {
    out = Field<T>::template write<WithHidden>(element, out);
    *out++ = ',';
  }
  if (!elements.empty()) --out;
  *out++ = ']';
  return out;
}

template <class T>
[[nodiscard]] constexpr std::size_t max_json_array_size(std::size_t size) {
  return 2 + size * (Field<T>::kMaxJsonSize + 1);
}

template <class T, std::size_t Size>
struct Field<std::array<T, Size>> {
  static constexpr std::size_t kKeyedSize = Size * Field<T>::kKeyedSize;
  static constexpr std::size_t kUnkeyedSize = Size * Field<T>::kUnkeyedSize;
  static constexpr std::size_t kMaxJsonSize = max_json_array_size<T>(Size);

  template <bool WithHidden>
  static char* write(const std::array<T, Size>& array, char* out) {
    return write_json_array<WithHidden, T>(array, out);
  }

  static void pack(const std::array<T, Size>& array, PackCursor& to) {
    if constexpr (kIsBytes) {
      std::memcpy(to.keyed, array.data(), Size);
      to.keyed += Size;
    } else {
      for (const T& element : array) Field<T>::pack(element, to);
    }
  }

  static bool unpack(std::array<T, Size>& array, UnpackCursor& from) {
    bool valid = true;
    if constexpr (kIsBytes) {
      std::memcpy(array.data(), from.keyed, Size);
      from.keyed += Size;
    } else {
      for (T& element : array) valid &= Field<T>::unpack(element, from);
    }
    return valid;
  }

  static constexpr bool kHasSpareCapacity = detail::kHasSpareCapacity<T>;

  static void pack_used(const std::array<T, Size>& array, PackCursor& to) {
    for (const T& element : array) detail::pack_used(element, to);
  }

  static bool unpack_used(std::array<T, Size>& array, UnpackCursor& from) {
    return std::all_of(array.begin(), array.end(),
                       [&](T& element) { return detail::unpack_used(element, from); });
  }

  static void list_roles(const std::string& pointer, FieldRoles& roles) {
    Field<T>::list_roles(pointer + "/*", roles);
  }

 private:
  static constexpr bool kIsBytes = detail::StateInteger<T> && sizeof(T) == 1 && Size > 0;
};

}  // namespace lockstep
