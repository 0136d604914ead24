#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "traverse/store/message_buffer.h"
#include "traverse/store/record_layout.h"
#include "traverse/store/state_codec.h"

namespace lockstep {

/// An exact set of records in the order of arrival, with a hash index, in memory that it is lent.
/// It works in batches, so that the cache misses of many probes overlap.
class alignas(64) StateTable {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;
  static constexpr std::size_t kMaxCapacity = kAbsent - 1;

  /// The bytes of index for this many records; a multiple of 64.
  [[nodiscard]] static std::size_t index_bytes(std::size_t capacity);
  /// The most records that fit in `bytes` with their index, at `bytes_each`; perhaps none.
  [[nodiscard]] static std::size_t capacity_in(std::size_t bytes, std::size_t bytes_each);

  explicit StateTable(const RecordLayout& layout) : layout_(layout) {}

  /// Starts over on the first `size` of `records`, which must differ, and builds their index.
  /// `records` has padded room for `capacity`, and `index` is aligned to 64 bytes.
  void attach(std::uint8_t* records, std::size_t size, std::size_t capacity, std::uint8_t* index);

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Adds the records, `stride` bytes apart, whose keys are new. From position `open_from` on, the
  /// record with the lowest raw bytes stands for its key, so neither order nor repetition matters;
  /// `coder` is null if they are raw. `placed`, if given, gets each one's position. False if it
  /// filled up part-way.
  [[nodiscard]] bool insert(Messages records, std::size_t stride, std::uint32_t open_from,
                            StateCodec::Coder* coder, std::uint32_t* placed = nullptr);

  /// The position of each key, or kAbsent. Keys are `stride` bytes apart.
  void find(Messages keys, std::size_t stride, std::vector<std::uint32_t>& positions) const;

 private:
  struct Bucket;
  template <class Layout>
  class Prober;

  RecordLayout layout_;
  std::uint8_t* records_ = nullptr;
  Bucket* buckets_ = nullptr;
  std::size_t bucket_count_ = 0;
  std::size_t capacity_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace lockstep
