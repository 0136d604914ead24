#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include "base/little_endian.h"

namespace lockstep {

/// States are divided by key into a fixed number of shards, whatever the threads or ranks.
inline constexpr unsigned kShardBits = 7;
inline constexpr unsigned kShards = 1U << kShardBits;

/// Every buffer of records has this much room after the last, so that short ones move as words.
inline constexpr std::size_t kRecordPadding = 16;

/// XXH3, 64 bits.
[[nodiscard]] std::uint64_t hash_bytes(std::string_view bytes);

/// A quick hash of one word, whose high bits are the good ones.
[[nodiscard]] inline std::uint64_t scrambled(std::uint64_t word) {
  word *= 0x9E3779B97F4A7C15;
  return (word ^ word >> 32) * 0xD6E8FEB86659FD93;
}

[[nodiscard]] inline unsigned shard_of_hash(std::uint64_t hash) {
  return static_cast<unsigned>(hash >> (64 - kShardBits));
}

[[nodiscard]] inline std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}
[[nodiscard]] inline const std::uint8_t* as_bytes(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

/// May read and overwrite the padding after both.
inline void copy_padded(std::uint8_t* to, const std::uint8_t* from, std::size_t size) {
  if (size <= kRecordPadding) {
    std::memcpy(to, from, kRecordPadding);
  } else {
    std::memcpy(to, from, size);
  }
}

/// A record is one state as the search holds it: a key, then bytes that only travel with it.
/// `kShort` promises a key of one word in a record of at most two, which spares hot loops a test.
template <bool kShort>
class BasicRecordLayout {
 public:
  BasicRecordLayout(std::size_t size, std::size_t key_size)
      : size_(size),
        key_size_(key_size),
        key_mask_(key_size < 8 ? (std::uint64_t{1} << (8 * key_size)) - 1 : ~std::uint64_t{0}) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t key_size() const { return key_size_; }
  [[nodiscard]] bool has_payload() const { return size_ > key_size_; }

  /// Calls `loop` with a copy of this layout, of the quickest type that fits it.
  auto specialise(const auto& loop) const {
    const bool is_short = key_size_ <= 8 && size_ <= kRecordPadding;
    return is_short ? loop(BasicRecordLayout<true>(size_, key_size_)) : loop(*this);
  }

  /// Places a key, the same on every machine. Keys are always compared in full as well.
  [[nodiscard]] std::uint64_t hash(const std::uint8_t* key) const {
    if (!key_is_a_word()) return hash_bytes(as_text(key, key_size_));
    const std::uint64_t mixed = scrambled(word_at(key) & key_mask_);
    return mixed ^ mixed >> 32;
  }

  [[nodiscard]] unsigned shard_of(const std::uint8_t* key) const {
    return shard_of_hash(hash(key));
  }

  [[nodiscard]] bool same_key(const std::uint8_t* a, const std::uint8_t* b) const {
    return key_is_a_word() ? ((word_at(a) ^ word_at(b)) & key_mask_) == 0
                           : std::memcmp(a, b, key_size_) == 0;
  }

  /// As copy_padded.
  void copy(std::uint8_t* to, const std::uint8_t* from) const {
    copy_padded(to, from, kShort ? kRecordPadding : size_);
  }

 private:
  [[nodiscard]] bool key_is_a_word() const { return kShort || key_size_ <= 8; }

  static std::uint64_t word_at(const std::uint8_t* bytes) {
    std::uint64_t word;
    std::memcpy(&word, bytes, sizeof word);
    return little_endian<std::uint64_t>(word);
  }

  std::size_t size_;
  std::size_t key_size_;
  std::uint64_t key_mask_;
};
using RecordLayout = BasicRecordLayout<false>;

/// Neighbouring states of one shard. A state's position in its shard never changes.
struct Slice {
  std::uint32_t shard = 0;
  std::uint32_t begin = 0;
  std::uint32_t count = 0;

  void fields(auto& archive) { archive(shard, begin, count); }
};

}  // namespace lockstep
