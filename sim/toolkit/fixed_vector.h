#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>

#include "base/check.h"
#include "sim/toolkit/padding.h"

namespace lockstep {

/// Up to `Capacity` elements, stored in place. A bad index or one element too many aborts.
/// In a state it is a JSON array of the elements in use, and nothing else leaves a mark.
template <class T, std::size_t Capacity>
class FixedVector {
 public:
  using value_type = T;

  constexpr FixedVector() = default;
  constexpr FixedVector(std::initializer_list<T> elements) {
    for (const T& element : elements) push_back(element);
  }

  [[nodiscard]] static constexpr std::size_t capacity() { return Capacity; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr bool full() const { return size_ == Capacity; }

  [[nodiscard]] constexpr T& operator[](std::size_t index) { return elements_[checked(index)]; }
  [[nodiscard]] constexpr const T& operator[](std::size_t index) const {
    return elements_[checked(index)];
  }
  [[nodiscard]] constexpr T& front() { return (*this)[0]; }
  [[nodiscard]] constexpr const T& front() const { return (*this)[0]; }
  [[nodiscard]] constexpr T& back() { return (*this)[size() - 1]; }
  [[nodiscard]] constexpr const T& back() const { return (*this)[size() - 1]; }

  [[nodiscard]] constexpr T* begin() { return elements_.data(); }
  [[nodiscard]] constexpr const T* begin() const { return elements_.data(); }
  [[nodiscard]] constexpr T* end() { return begin() + size_; }
  [[nodiscard]] constexpr const T* end() const { return begin() + size_; }

  constexpr T& push_back(const T& element) {
    LOCKSTEP_CHECK(size_ < Capacity && "a FixedVector is full");
    return elements_[size_++] = element;
  }

  /// False, with nothing changed, if it is full.
  [[nodiscard]] constexpr bool try_push_back(const T& element) {
    if (full()) return false;
    push_back(element);
    return true;
  }

  /// Puts the element before `index`, which may be size().
  constexpr void insert_at(std::size_t index, const T& element) {
    push_back(element);
    std::rotate(begin() + checked(index), end() - 1, end());
  }

  constexpr void pop_back() { erase_at(size() - 1); }

  /// Keeps the order of the others, as erase_if does.
  constexpr void erase_at(std::size_t index) {
    T* const gap = begin() + checked(index);
    std::move(gap + 1, end(), gap);
    --size_;
  }

  /// Returns how many it erased.
  template <class Predicate>
  constexpr std::size_t erase_if(Predicate unwanted) {
    const std::size_t before = size_;
    size_ = static_cast<Size>(std::remove_if(begin(), end(), unwanted) - begin());
    return before - size_;
  }

  constexpr void resize(std::size_t size, const T& filler = T{}) {
    while (size_ < size) push_back(filler);
    size_ = static_cast<Size>(size);
  }

  constexpr void clear() { size_ = 0; }

  friend constexpr bool operator==(const FixedVector& a, const FixedVector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  friend struct Field<FixedVector>;
  using Size = UintFor<Capacity>;

  [[nodiscard]] constexpr std::size_t checked(std::size_t index) const {
    LOCKSTEP_CHECK(index < size_ && index < Capacity && "an index is outside a FixedVector");
    return index;
  }

  std::array<T, Capacity> elements_{};
  Size size_ = 0;
};

template <class T, std::size_t Capacity>
struct Field<FixedVector<T, Capacity>> {
  using Vector = FixedVector<T, Capacity>;
  using Size = UintFor<Capacity>;
  static constexpr std::size_t kKeyedSize = sizeof(Size) + Capacity * Field<T>::kKeyedSize;
  static constexpr std::size_t kUnkeyedSize = Capacity * Field<T>::kUnkeyedSize;
  static constexpr std::size_t kMaxJsonSize = max_json_array_size<T>(Capacity);

  template <bool WithHidden>
  static char* write(const Vector& vector, char* out) {
    return write_json_array<WithHidden, T>({vector.begin(), vector.size()}, out);
  }

  static void pack(const Vector& vector, PackCursor& to) {
    PackCursor at = to;  // A local, which the byte writes cannot alias.
    const Size size = vector.size_;
    Field<Size>::pack(size, at);
    // A short list is quicker unrolled, and a long one with its spare room cleared at once.
    constexpr bool kIsLong = Capacity > 16;
    const std::size_t singly = kIsLong && size < Capacity ? size : Capacity;
    for (std::size_t index = 0; index < singly; ++index) {
      index < size ? Field<T>::pack(vector.elements_[index], at) : detail::Absent<T>::pack(at);
    }
    if constexpr (kIsLong) detail::Absent<T>::pack(at, Capacity - singly);
    to = at;
  }

  static bool unpack(Vector& vector, UnpackCursor& from) {
    UnpackCursor at = from;
    Size size = 0;
    Field<Size>::unpack(size, at);
    bool valid = size <= Capacity;
    for (std::size_t index = 0; index < Capacity; ++index) {
      valid &= index < size ? Field<T>::unpack(vector.elements_[index], at)
                            : detail::Absent<T>::unpack(at);
    }
    vector.size_ = valid ? size : 0;
    from = at;
    return valid;
  }

  static constexpr bool kHasSpareCapacity = true;

  static void pack_used(const Vector& vector, PackCursor& to) {
    PackCursor at = to;
    Field<Size>::pack(vector.size_, at);
    for (const T& element : vector) detail::pack_used(element, at);
    to = at;
  }

  static bool unpack_used(Vector& vector, UnpackCursor& from) {
    UnpackCursor at = from;
    Size size = 0;
    Field<Size>::unpack(size, at);
    bool valid = size <= Capacity;
    vector.size_ = valid ? size : 0;
    for (T& element : vector) valid &= detail::unpack_used(element, at);
    from = at;
    return valid;
  }

  static void list_roles(const std::string& pointer, FieldRoles& roles) {
    Field<T>::list_roles(pointer + "/*", roles);
  }
};

}  // namespace lockstep
