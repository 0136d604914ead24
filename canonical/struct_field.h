#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "canonical/field.h"
#include "canonical/reflect.h"

namespace lockstep {
namespace detail {

template <class T>
inline constexpr bool kIsStdArray = false;
template <class T, std::size_t Size>
inline constexpr bool kIsStdArray<std::array<T, Size>> = true;

template <class T>
concept PlainStruct = std::is_class_v<T> && std::is_aggregate_v<T> && !kIsStdArray<T>;

template <class T>
constexpr std::span<const std::string_view> hidden_names() {
  if constexpr (requires { T::kHidden; }) return T::kHidden;
  return {};
}

template <class T>
constexpr std::span<const std::string_view> unkeyed_names() {
  if constexpr (requires { T::kUnkeyed; }) return T::kUnkeyed;
  return {};
}

constexpr bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

template <class T>
constexpr bool are_members(std::span<const std::string_view> names) {
  return std::all_of(names.begin(), names.end(),
                     [](std::string_view name) { return is_among(kMemberNames<T>, name); });
}

// The member of T that comes `Rank`-th by name.
template <class T, std::size_t Rank>
struct Member {
  static constexpr std::size_t kIndex = kMemberOrder<T>[Rank];
  static constexpr std::string_view kName = kMemberNames<T>[kIndex];
  static constexpr bool kHidden = is_among(hidden_names<T>(), kName);
  static constexpr bool kUnkeyed = is_among(unkeyed_names<T>(), kName);
  static_assert(!(kHidden && kUnkeyed), "a field cannot be both hidden and unkeyed");

  using Codec = Field<MemberType<T, kIndex>>;
  static constexpr std::size_t kKeyedSize = kUnkeyed ? 0 : Codec::kKeyedSize;
  static constexpr std::size_t kUnkeyedSize = Codec::kKeyedSize + Codec::kUnkeyedSize - kKeyedSize;

  // ,"name":
  static constexpr auto kLabel = [] {
    std::array<char, kName.size() + 4> label{',', '"'};
    std::copy(kName.begin(), kName.end(), label.begin() + 2);
    label[kName.size() + 2] = '"';
    label[kName.size() + 3] = ':';
    return label;
  }();

  template <bool WithHidden>
  [[gnu::always_inline]] static char* write(const T& object, char* out) {
    if constexpr (kHidden && !WithHidden) return out;
    out = write_literal({kLabel.data(), kLabel.size()}, out);
    return Codec::template write<WithHidden>(std::get<kIndex>(members_of(object)), out);
  }

  // All of an unkeyed member goes to the unkeyed bytes.
  template <class Byte>
  static PackedCursor<Byte> take_unkeyed(PackedCursor<Byte>& cursor) {
    Byte* start = std::exchange(cursor.unkeyed, cursor.unkeyed + kUnkeyedSize);
    return {start, start + Codec::kKeyedSize};
  }

  [[gnu::always_inline]] static void pack(const T& object, PackCursor& to) {
    const auto& member = std::get<kIndex>(members_of(object));
    if constexpr (!kUnkeyed) return Codec::pack(member, to);
    PackCursor inner = take_unkeyed(to);
    Codec::pack(member, inner);
  }

  [[gnu::always_inline]] static bool unpack(T& object, UnpackCursor& from) {
    auto& member = std::get<kIndex>(members_of(object));
    if constexpr (!kUnkeyed) return Codec::unpack(member, from);
    UnpackCursor inner = take_unkeyed(from);
    return Codec::unpack(member, inner);
  }

  // An unkeyed member is written to one place, so it shrinks only if all its parts go there anyway.
  static constexpr bool kShrinks =
      kHasSpareCapacity<MemberType<T, kIndex>> && (!kUnkeyed || Codec::kUnkeyedSize == 0);

  [[gnu::always_inline]] static void pack_used(const T& object, PackCursor& to) {
    if constexpr (kShrinks) {
      if constexpr (kUnkeyed) std::swap(to.keyed, to.unkeyed);
      Codec::pack_used(std::get<kIndex>(members_of(object)), to);
      if constexpr (kUnkeyed) std::swap(to.keyed, to.unkeyed);
    } else {
      pack(object, to);
    }
  }

  [[gnu::always_inline]] static bool unpack_used(T& object, UnpackCursor& from) {
    if constexpr (kShrinks) {
      if constexpr (kUnkeyed) std::swap(from.keyed, from.unkeyed);
      const bool valid = Codec::unpack_used(std::get<kIndex>(members_of(object)), from);
      if constexpr (kUnkeyed) std::swap(from.keyed, from.unkeyed);
      return valid;
    } else {
      return unpack(object, from);
    }
  }

  static void list_roles(std::string pointer, FieldRoles& roles) {
    append_pointer_token(pointer, kName);
    if constexpr (kHidden || kUnkeyed) (kHidden ? roles.hidden : roles.unkeyed).push_back(pointer);
    if constexpr (!kHidden) Codec::list_roles(pointer, roles);
  }
};

template <class T, class Ranks = std::make_index_sequence<kMemberCount<T>>>
struct StructField;

template <class T, std::size_t... Rank>
struct StructField<T, std::index_sequence<Rank...>> {
  static_assert(are_members<T>(hidden_names<T>()), "kHidden names a field that does not exist");
  static_assert(are_members<T>(unkeyed_names<T>()), "kUnkeyed names a field that does not exist");

  static constexpr std::size_t kKeyedSize = (Member<T, Rank>::kKeyedSize + ... + 0);
  static constexpr std::size_t kUnkeyedSize = (Member<T, Rank>::kUnkeyedSize + ... + 0);
  static constexpr std::size_t kMaxJsonSize =
      ((Member<T, Rank>::kLabel.size() + Member<T, Rank>::Codec::kMaxJsonSize) + ... + 2);

  template <bool WithHidden>
  static char* write([[maybe_unused]] const T& object, char* out) {
    char* const start = out;
    ((out = Member<T, Rank>::template write<WithHidden>(object, out)), ...);
    *start = '{';  // Over the first member's comma.
    if (out == start) ++out;
    *out++ = '}';
    return out;
  }

  [[gnu::always_inline]] static void pack([[maybe_unused]] const T& object,
                                          [[maybe_unused]] PackCursor& to) {
    (Member<T, Rank>::pack(object, to), ...);
  }

  [[gnu::always_inline]] static bool unpack([[maybe_unused]] T& object,
                                            [[maybe_unused]] UnpackCursor& from) {
    bool valid = true;
    ((valid &= Member<T, Rank>::unpack(object, from)), ...);
    return valid;
  }

  static constexpr bool kMembersShrink = (Member<T, Rank>::kShrinks || ...);

  static void pack_used([[maybe_unused]] const T& object, [[maybe_unused]] PackCursor& to) {
    (Member<T, Rank>::pack_used(object, to), ...);
  }

  static bool unpack_used([[maybe_unused]] T& object, [[maybe_unused]] UnpackCursor& from) {
    return (Member<T, Rank>::unpack_used(object, from) && ...);
  }

  static void list_roles([[maybe_unused]] const std::string& pointer,
                         [[maybe_unused]] FieldRoles& roles) {
    (Member<T, Rank>::list_roles(pointer, roles), ...);
  }
};

}  // namespace detail

/// A plain struct is an object whose keys are its members' names. It may give members a role:
///
///     static constexpr std::string_view kHidden[] = {"rng"};     // keyed, not hashed
///     static constexpr std::string_view kUnkeyed[] = {"score"};  // hashed, with no effect on play
///
/// Members are packed in the order of their names, so reordering them changes no stored state.
template <detail::PlainStruct T>
struct Field<T> : detail::StructField<T> {
  // Not in the base, from which a game may derive a Field that packs in its own way.
  static constexpr bool kHasSpareCapacity = detail::StructField<T>::kMembersShrink;
};

}  // namespace lockstep
