#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "sim/toolkit/padding.h"

namespace lockstep {
namespace detail {

inline constexpr std::size_t kMaxAlternatives = 256;

template <std::size_t Index>
inline constexpr std::array<char, 3> kIndexDigits = {'0' + Index / 100, '0' + Index / 10 % 10,
                                                     '0' + Index % 10};

template <class Variant, std::size_t Index>
struct Alternative {
  using Type = std::variant_alternative_t<Index, Variant>;
  using Codec = Field<Type>;

  static constexpr std::string_view kName = []() -> std::string_view {
    if constexpr (requires { Type::kName; }) return Type::kName;
    return std::string_view(kIndexDigits<Index>.data(), 3).substr((Index < 10) + (Index < 100));
  }();
  static constexpr JsonString<kName.size()> kKey{kName};
  static constexpr std::size_t kMaxJsonSize = 3 + kKey.size + Codec::kMaxJsonSize;

  template <bool WithHidden>
  static char* write(const Variant& value, char* out) {
    *out++ = '{';
    out = write_literal({kKey.bytes.data(), kKey.size}, out);
    *out++ = ':';
    return write_literal("}", Codec::template write<WithHidden>(*std::get_if<Index>(&value), out));
  }

  template <std::size_t KeyedSize, std::size_t UnkeyedSize>
  using Rest = Padding<KeyedSize - Codec::kKeyedSize, UnkeyedSize - Codec::kUnkeyedSize>;

  static void list_roles(std::string pointer, FieldRoles& roles) {
    append_pointer_token(pointer, kName);
    Codec::list_roles(pointer, roles);
  }
};

template <class Variant, class Indices = std::make_index_sequence<std::variant_size_v<Variant>>>
struct VariantField;

template <class Variant, std::size_t... Index>
struct VariantField<Variant, std::index_sequence<Index...>> {
  template <std::size_t At>
  using Case = Alternative<Variant, At>;

  static_assert(sizeof...(Index) <= kMaxAlternatives);
  static_assert(
      [] {
        std::array names = {Case<Index>::kName...};
        std::sort(names.begin(), names.end());
        return std::adjacent_find(names.begin(), names.end()) == names.end();
      }(),
      "two alternatives of a variant have the same kName");

  static constexpr std::size_t kKeyedSize = 1 + std::max({Case<Index>::Codec::kKeyedSize...});
  static constexpr std::size_t kUnkeyedSize = std::max({Case<Index>::Codec::kUnkeyedSize...});
  static constexpr std::size_t kMaxJsonSize = std::max({Case<Index>::kMaxJsonSize...});

  template <bool WithHidden>
  static char* write(const Variant& value, char* out) {
    const std::size_t held = value.index();
    (void)((held == Index && (out = Case<Index>::template write<WithHidden>(value, out))) || ...);
    return out;
  }

  static void pack(const Variant& value, PackCursor& to) {
    const std::size_t held = value.index();
    *to.keyed++ = static_cast<std::uint8_t>(held);
    (void)((held == Index && (pack_case<Index>(value, to), true)) || ...);
  }

  static bool unpack(Variant& value, UnpackCursor& from) {
    const std::size_t held = *from.keyed++;
    UnpackCursor inner = from;
    from = {from.keyed + kKeyedSize - 1, from.unkeyed + kUnkeyedSize};
    return ((held == Index && unpack_case<Index>(value, inner)) || ...);
  }

  static constexpr bool kHasSpareCapacity = true;

  static void pack_used(const Variant& value, PackCursor& to) {
    const std::size_t held = value.index();
    *to.keyed++ = static_cast<std::uint8_t>(held);
    (void)((held == Index && (detail::pack_used(*std::get_if<Index>(&value), to), true)) || ...);
  }

  static bool unpack_used(Variant& value, UnpackCursor& from) {
    const std::size_t held = *from.keyed++;
    return ((held == Index && unpack_used_case<Index>(value, from)) || ...);
  }

  static void list_roles(const std::string& pointer, FieldRoles& roles) {
    (Case<Index>::list_roles(pointer, roles), ...);
  }

 private:
  template <std::size_t At>
  static bool unpack_used_case(Variant& value, UnpackCursor& from) {
    if (value.index() != At) value.template emplace<At>(typename Case<At>::Type{});
    return detail::unpack_used(*std::get_if<At>(&value), from);
  }

  template <std::size_t At>
  static void pack_case(const Variant& value, PackCursor& to) {
    Case<At>::Codec::pack(*std::get_if<At>(&value), to);
    Case<At>::template Rest<kKeyedSize - 1, kUnkeyedSize>::pack(to);
  }

  template <std::size_t At>
  static bool unpack_case(Variant& value, UnpackCursor& from) {
    return Case<At>::Codec::unpack(value.template emplace<At>(typename Case<At>::Type{}), from) &&
           Case<At>::template Rest<kKeyedSize - 1, kUnkeyedSize>::unpack(from);
  }
};

}  // namespace detail

/// A std::variant in a state is an object with one key, which says what it holds: {"door":{...}}
/// if that type declares `static constexpr std::string_view kName = "door";`, else its index, as
/// in {"1":{...}}. It packs to one byte more than its largest alternative.
template <class... Alternatives>
struct Field<std::variant<Alternatives...>> : detail::VariantField<std::variant<Alternatives...>> {
};

}  // namespace lockstep
