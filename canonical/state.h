#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "canonical/field.h"
#include "canonical/sha256.h"
#include "canonical/struct_field.h"

// Everything that is derived from the one declaration of a state's fields.
namespace lockstep {

/// The packed form has a fixed size. Its first kKeySize bytes decide the state's future.
template <class State>
inline constexpr std::size_t kKeySize = Field<State>::kKeyedSize;
template <class State>
inline constexpr std::size_t kPackedSize = kKeySize<State> + Field<State>::kUnkeyedSize;
template <class State>
inline constexpr std::size_t kMaxJsonSize = Field<State>::kMaxJsonSize;

/// Writes the canonical JSON into room for kMaxJsonSize<State> bytes, and returns the end.
template <class State>
char* write_json(const State& state, char* out) {
  return Field<State>::template write<false>(state, out);
}

template <class State>
[[nodiscard]] std::string to_json(const State& state) {
  // Not cleared, so that only what is written is ever touched.
  const std::unique_ptr<char[]> room(new char[kMaxJsonSize<State>]);
  return {room.get(), write_json(state, room.get())};
}

template <class State>
[[nodiscard]] Digest state_hash(const State& state) {
  return sha256(to_json(state));
}

/// Writes kPackedSize<State> bytes, the same on every machine.
template <class State>
[[gnu::always_inline]] inline void pack(const State& state, std::uint8_t* out) {
  PackCursor to{out, out + kKeySize<State>};
  Field<State>::pack(state, to);
}

/// False, with `state` unspecified, if no state packs to these bytes.
template <class State>
[[nodiscard, gnu::always_inline]] inline bool unpack(std::span<const std::uint8_t> packed,
                                                     State& state) {
  if (packed.size() != kPackedSize<State>) return false;
  UnpackCursor from{packed.data(), packed.data() + kKeySize<State>};
  return Field<State>::unpack(state, from);
}

template <class State>
[[nodiscard]] FieldRoles field_roles() {
  FieldRoles roles;
  Field<State>::list_roles("", roles);
  return roles;
}

}  // namespace lockstep
