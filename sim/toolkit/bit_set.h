#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "base/check.h"
#include "sim/toolkit/padding.h"

namespace lockstep {

/// A set of the numbers below `Size`. An index outside that range aborts.
/// In a state it is a JSON array of its members in rising order, and packs to a bit each.
template <std::size_t Size>
class BitSet {
  static_assert(Size > 0);

 public:
  using Index = UintFor<Size - 1>;

  /// Visits the members in rising order. The set may change meanwhile: each step goes to the next
  /// number that is a member by then.
  class Iterator {
   public:
    using value_type = Index;
    using difference_type = std::ptrdiff_t;

    constexpr Iterator() = default;
    constexpr Iterator(const BitSet* set, std::size_t at) : set_(set), at_(at) {}
    constexpr Index operator*() const { return static_cast<Index>(at_); }
    constexpr Iterator& operator++() {
      at_ = set_->next_set(at_ + 1);
      return *this;
    }
    constexpr Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    constexpr bool operator==(const Iterator& other) const { return at_ == other.at_; }

   private:
    const BitSet* set_ = nullptr;
    std::size_t at_ = Size;
  };

  constexpr BitSet() = default;
  constexpr BitSet(std::initializer_list<std::size_t> members) {
    for (const std::size_t member : members) set(member);
  }

  [[nodiscard]] static constexpr std::size_t size() { return Size; }

  [[nodiscard]] constexpr bool test(std::size_t index) const {
    return (words_[word_of(index)] & bit_of(index)) != 0;
  }
  constexpr void set(std::size_t index, bool member = true) {
    Word& word = words_[word_of(index)];
    word = static_cast<Word>(member ? word | bit_of(index) : word & ~bit_of(index));
  }
  constexpr void reset(std::size_t index) { set(index, false); }
  constexpr void flip(std::size_t index) { words_[word_of(index)] ^= bit_of(index); }
  constexpr void clear() { words_ = {}; }

  [[nodiscard]] constexpr std::size_t count() const {
    std::size_t members = 0;
    for (const Word word : words_) members += static_cast<std::size_t>(std::popcount(word));
    return members;
  }
  [[nodiscard]] constexpr bool any() const { return next_set(0) != Size; }
  [[nodiscard]] constexpr bool none() const { return !any(); }
  [[nodiscard]] constexpr bool all() const { return next_clear(0) == Size; }

  /// The least number from `from` on that is, or is not, a member; `Size` if there is none.
  [[nodiscard]] constexpr std::size_t next_set(std::size_t from) const { return next(from, 0); }
  [[nodiscard]] constexpr std::size_t next_clear(std::size_t from) const {
    return next(from, kFullWord);
  }

  [[nodiscard]] constexpr Iterator begin() const { return {this, next_set(0)}; }
  [[nodiscard]] constexpr Iterator end() const { return {this, Size}; }

  constexpr BitSet& operator|=(const BitSet& other) {
    for (std::size_t at = 0; at < kWords; ++at) words_[at] |= other.words_[at];
    return *this;
  }
  constexpr BitSet& operator&=(const BitSet& other) {
    for (std::size_t at = 0; at < kWords; ++at) words_[at] &= other.words_[at];
    return *this;
  }
  constexpr BitSet& operator^=(const BitSet& other) {
    for (std::size_t at = 0; at < kWords; ++at) words_[at] ^= other.words_[at];
    return *this;
  }
  friend constexpr BitSet operator|(BitSet a, const BitSet& b) { return a |= b; }
  friend constexpr BitSet operator&(BitSet a, const BitSet& b) { return a &= b; }
  friend constexpr BitSet operator^(BitSet a, const BitSet& b) { return a ^= b; }
  friend constexpr BitSet operator~(BitSet set) {
    for (Word& word : set.words_) word ^= kFullWord;
    set.words_.back() &= kLastWordMask;
    return set;
  }
  constexpr bool operator==(const BitSet&) const = default;

 private:
  friend struct Field<BitSet>;
  using Word = UintFor<(Size < 64 ? (std::uint64_t{1} << Size) - 1 : UINT64_MAX)>;
  static constexpr std::size_t kWordBits = 8 * sizeof(Word);
  static constexpr std::size_t kWords = (Size + kWordBits - 1) / kWordBits;
  static constexpr auto kFullWord = static_cast<Word>(UINT64_MAX);
  static constexpr Word kLastWordMask = kFullWord >> (kWords * kWordBits - Size);

  static constexpr std::size_t word_of(std::size_t index) {
    LOCKSTEP_CHECK(index < Size && "an index is outside a BitSet or Pool");
    return index / kWordBits;
  }
  static constexpr Word bit_of(std::size_t index) {
    return static_cast<Word>(Word{1} << index % kWordBits);
  }

  // The bits beyond Size are clear, so a search for a clear one stops at Size at the latest.
  [[nodiscard]] constexpr std::size_t next(std::size_t from, Word inverted) const {
    for (; from < Size; from += kWordBits - from % kWordBits) {
      const auto rest =
          static_cast<Word>((words_[from / kWordBits] ^ inverted) >> from % kWordBits);
      if (rest != 0) return from + static_cast<std::size_t>(std::countr_zero(rest));
    }
    return Size;
  }

  std::array<Word, kWords> words_{};
};

template <std::size_t Size>
struct Field<BitSet<Size>>
    : PlainField<(Size + 7) / 8, max_json_array_size<typename BitSet<Size>::Index>(Size)> {
  using Set = BitSet<Size>;
  using Word = typename Set::Word;
  static constexpr std::size_t kLastWordBytes = (Size + 7) / 8 - (Set::kWords - 1) * sizeof(Word);

  template <bool WithHidden>
  static char* write(const Set& set, char* out) {
    char* const start = out;
    for (const typename Set::Index member : set) {
      *out++ = ',';
      out = Field<typename Set::Index>::template write<WithHidden>(member, out);
    }
    *start = '[';
    return write_literal("]", out + (out == start));
  }

  static void pack(const Set& set, PackCursor& to) {
    for (std::size_t at = 0; at + 1 < Set::kWords; ++at) Field<Word>::pack(set.words_[at], to);
    const std::uint64_t last = set.words_.back();
    for (std::size_t at = 0; at < kLastWordBytes; ++at) {
      *to.keyed++ = static_cast<std::uint8_t>(last >> 8 * at);
    }
  }

  static bool unpack(Set& set, UnpackCursor& from) {
    for (std::size_t at = 0; at + 1 < Set::kWords; ++at) Field<Word>::unpack(set.words_[at], from);
    std::uint64_t last = 0;
    for (std::size_t at = 0; at < kLastWordBytes; ++at) {
      last |= std::uint64_t{*from.keyed++} << 8 * at;
    }
    set.words_.back() = static_cast<Word>(last & Set::kLastWordMask);
    return last == set.words_.back();
  }
};

}  // namespace lockstep
