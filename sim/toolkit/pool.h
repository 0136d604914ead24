#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "base/check.h"
#include "sim/toolkit/bit_set.h"
#include "sim/toolkit/padding.h"

namespace lockstep {

/// Up to `Capacity` entities, each with an id that stays the same while it lives. A new entity
/// takes the lowest free id, so the pool has no memory of its past, and an id is used again once
/// its entity is erased. Using an id that is not live aborts.
///
/// In a state it is a JSON array indexed by id, with null for a free id, up to the last live one.
template <class T, std::size_t Capacity>
class Pool {
 public:
  using Id = typename BitSet<Capacity>::Index;

  [[nodiscard]] static constexpr std::size_t capacity() { return Capacity; }
  [[nodiscard]] constexpr std::size_t size() const { return live_.count(); }
  [[nodiscard]] constexpr bool empty() const { return live_.none(); }
  [[nodiscard]] constexpr bool full() const { return live_.all(); }

  /// The live ids, in rising order. A loop over them may add and erase entities: it visits a new
  /// one only if its id lies ahead.
  [[nodiscard]] constexpr const BitSet<Capacity>& ids() const { return live_; }

  /// Takes any number.
  [[nodiscard]] constexpr bool contains(std::size_t id) const {
    return id < Capacity && live_.test(id);
  }
  /// Null unless the id is live.
  [[nodiscard]] constexpr T* find(std::size_t id) { return contains(id) ? &slots_[id] : nullptr; }
  [[nodiscard]] constexpr const T* find(std::size_t id) const {
    return contains(id) ? &slots_[id] : nullptr;
  }
  [[nodiscard]] constexpr T& operator[](std::size_t id) { return slots_[checked(id)]; }
  [[nodiscard]] constexpr const T& operator[](std::size_t id) const { return slots_[checked(id)]; }

  /// Returns the new id, or nothing if the pool is full.
  constexpr std::optional<Id> add(const T& entity) {
    const std::size_t id = live_.next_clear(0);
    if (id == Capacity) return std::nullopt;
    put(id, entity);
    return static_cast<Id>(id);
  }

  /// Gives the entity this id, replacing any that has it: for a game that picks slots its own way.
  constexpr T& put(std::size_t id, const T& entity) {
    live_.set(id);
    return slots_[id] = entity;
  }

  constexpr void erase(std::size_t id) { live_.reset(checked(id)); }
  constexpr void clear() { live_.clear(); }

  friend constexpr bool operator==(const Pool& a, const Pool& b) {
    if (a.live_ != b.live_) return false;
    for (const Id id : a.live_) {
      if (!(a.slots_[id] == b.slots_[id])) return false;
    }
    return true;
  }

 private:
  friend struct Field<Pool>;

  [[nodiscard]] constexpr std::size_t checked(std::size_t id) const {
    LOCKSTEP_CHECK(contains(id) && "a Pool has no entity with this id");
    return id;
  }

  std::array<T, Capacity> slots_{};
  BitSet<Capacity> live_;
};

template <class T, std::size_t Capacity>
struct Field<Pool<T, Capacity>> {
  static_assert(!detail::kCanBeNull<T>, "an empty optional would hash as a free id does");
  using Ids = Field<BitSet<Capacity>>;
  static constexpr std::string_view kFree = "null,";
  static constexpr std::size_t kKeyedSize = Ids::kKeyedSize + Capacity * Field<T>::kKeyedSize;
  static constexpr std::size_t kUnkeyedSize = Capacity * Field<T>::kUnkeyedSize;
  static constexpr std::size_t kMaxJsonSize =
      std::max(max_json_array_size<T>(Capacity), 2 + Capacity * kFree.size());

  template <bool WithHidden>
  static char* write(const Pool<T, Capacity>& pool, char* out) {
    *out++ = '[';
    std::size_t written = 0;
    for (const std::size_t id : pool.live_) {
      while (written++ < id) out = write_literal(kFree, out);
      out = Field<T>::template write<WithHidden>(pool.slots_[id], out);
      *out++ = ',';
    }
    return write_literal("]", out - (written != 0));
  }

  static void pack(const Pool<T, Capacity>& pool, PackCursor& to) {
    PackCursor at = to;  // A local, which the byte writes cannot alias.
    Ids::pack(pool.live_, at);
    for (std::size_t id = 0; id < Capacity; ++id) {
      pool.live_.test(id) ? Field<T>::pack(pool.slots_[id], at) : detail::Absent<T>::pack(at);
    }
    to = at;
  }

  static bool unpack(Pool<T, Capacity>& pool, UnpackCursor& from) {
    UnpackCursor at = from;
    bool valid = Ids::unpack(pool.live_, at);
    for (std::size_t id = 0; id < Capacity; ++id) {
      valid &= pool.live_.test(id) ? Field<T>::unpack(pool.slots_[id], at)
                                   : detail::Absent<T>::unpack(at);
    }
    from = at;
    return valid;
  }

  static constexpr bool kHasSpareCapacity = true;

  static void pack_used(const Pool<T, Capacity>& pool, PackCursor& to) {
    PackCursor at = to;
    Ids::pack(pool.live_, at);
    for (const std::size_t id : pool.live_) detail::pack_used(pool.slots_[id], at);
    to = at;
  }

  static bool unpack_used(Pool<T, Capacity>& pool, UnpackCursor& from) {
    UnpackCursor at = from;
    bool valid = Ids::unpack(pool.live_, at);
    for (const std::size_t id : pool.live_) valid &= detail::unpack_used(pool.slots_[id], at);
    from = at;
    return valid;
  }

  static void list_roles(const std::string& pointer, FieldRoles& roles) {
    Field<T>::list_roles(pointer + "/*", roles);
  }
};

}  // namespace lockstep
