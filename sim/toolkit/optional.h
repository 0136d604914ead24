#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

#include "sim/toolkit/padding.h"

namespace lockstep {

template <class T>
inline constexpr bool detail::kCanBeNull<std::optional<T>> = true;

/// A std::optional in a state is its value, or null. It packs to one byte more than the value.
template <class T>
struct Field<std::optional<T>> {
  static_assert(!detail::kCanBeNull<T>, "an optional in an optional would give null two meanings");
  static constexpr std::size_t kKeyedSize = 1 + Field<T>::kKeyedSize;
  static constexpr std::size_t kUnkeyedSize = Field<T>::kUnkeyedSize;
  static constexpr std::size_t kMaxJsonSize = std::max<std::size_t>(Field<T>::kMaxJsonSize, 4);

  template <bool WithHidden>
  static char* write(const std::optional<T>& value, char* out) {
    return value ? Field<T>::template write<WithHidden>(*value, out) : write_literal("null", out);
  }

  static void pack(const std::optional<T>& value, PackCursor& to) {
    Field<bool>::pack(value.has_value(), to);
    value ? Field<T>::pack(*value, to) : detail::Absent<T>::pack(to);
  }

  static bool unpack(std::optional<T>& value, UnpackCursor& from) {
    bool present = false;
    const bool flagged = Field<bool>::unpack(present, from);
    if (present) return Field<T>::unpack(value.emplace(T{}), from) && flagged;
    value.reset();
    return detail::Absent<T>::unpack(from);
  }

  static constexpr bool kHasSpareCapacity = true;

  static void pack_used(const std::optional<T>& value, PackCursor& to) {
    Field<bool>::pack(value.has_value(), to);
    if (value) detail::pack_used(*value, to);
  }

  static bool unpack_used(std::optional<T>& value, UnpackCursor& from) {
    bool present = false;
    const bool flagged = Field<bool>::unpack(present, from);
    if (present) return detail::unpack_used(value ? *value : value.emplace(T{}), from) && flagged;
    value.reset();
    return true;
  }

  static void list_roles(const std::string& pointer, FieldRoles& roles) {
    Field<T>::list_roles(pointer, roles);
  }
};

}  // namespace lockstep
