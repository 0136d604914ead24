#include "traverse/state_table.h"

#include <algorithm>
#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace lockstep {
namespace {

constexpr unsigned kBucketSlots = 12;
constexpr std::size_t kRecordsPerBucket = 9;  // On average, in a full table.
constexpr std::size_t kProbeBatch = 512;
constexpr std::size_t kPrefetchDistance = 32;

// Never 0, which marks a free slot.
std::uint8_t tag_of(std::uint64_t hash) {
  const auto tag = static_cast<std::uint8_t>(hash >> 32);
  return tag + (tag == 0);
}

}  // namespace

// One cache line. A full bucket overflows into the next.
struct alignas(64) StateTable::Bucket {
  std::uint8_t tags[kBucketSlots];
  std::uint32_t used;
  std::uint32_t positions[kBucketSlots];

  // A bit for each slot with this hash's tag.
  [[nodiscard]] unsigned matches(std::uint64_t hash) const {
#ifdef __SSE2__
    const __m128i all = _mm_load_si128(reinterpret_cast<const __m128i*>(this));
    const __m128i same = _mm_cmpeq_epi8(all, _mm_set1_epi8(static_cast<char>(tag_of(hash))));
    return static_cast<unsigned>(_mm_movemask_epi8(same)) & ((1U << kBucketSlots) - 1);
#else
    unsigned bits = 0;
    for (unsigned slot = 0; slot < used; ++slot)
      bits |= unsigned{tags[slot] == tag_of(hash)} << slot;
    return bits;
#endif
  }

  void add(std::uint64_t hash, std::uint32_t position) {
    const std::uint32_t slot = used++;
    tags[slot] = tag_of(hash);
    positions[slot] = position;
  }
};

struct StateTable::Batch {
  std::uint64_t hashes[kProbeBatch + kPrefetchDistance];
  std::uint32_t unsettled[kProbeBatch];  // The keys whose guess was wrong.
  std::size_t unsettled_count;
};

std::size_t StateTable::index_bytes(std::size_t capacity) {
  static_assert(sizeof(Bucket) == 64);
  return (capacity / kRecordsPerBucket + 1) * sizeof(Bucket);
}

std::size_t StateTable::capacity_in(std::size_t bytes, std::size_t bytes_each) {
  const std::size_t buckets = bytes / (sizeof(Bucket) + kRecordsPerBucket * bytes_each);
  return std::min(kMaxCapacity, std::max<std::size_t>(buckets, 1) * kRecordsPerBucket - 1);
}

StateTable::Bucket* StateTable::home_of(std::uint64_t hash) const {
  return buckets_ + ((hash & UINT32_MAX) * bucket_count_ >> 32);
}

StateTable::Bucket* StateTable::after(Bucket* bucket) const {
  return bucket + 1 == buckets_ + bucket_count_ ? buckets_ : bucket + 1;
}

void StateTable::attach(std::uint8_t* records, std::size_t size, std::size_t capacity,
                        std::uint8_t* index) {
  records_ = records;
  size_ = static_cast<std::uint32_t>(size);
  capacity_ = capacity;
  buckets_ = reinterpret_cast<Bucket*>(index);
  bucket_count_ = index_bytes(capacity) / sizeof(Bucket);
  std::memset(index, 0, index_bytes(capacity));

  const StateTable table = *this;  // A copy, which the byte writes cannot alias.
  std::uint64_t ahead[kPrefetchDistance];
  for (std::size_t at = 0; at < size + kPrefetchDistance; ++at) {
    std::uint64_t& hash = ahead[at % kPrefetchDistance];
    if (at >= kPrefetchDistance) {
      Bucket* bucket = table.home_of(hash);
      while (bucket->used == kBucketSlots) bucket = table.after(bucket);
      bucket->add(hash, static_cast<std::uint32_t>(at - kPrefetchDistance));
    }
    if (at >= size) continue;
    hash = table.layout_.hash(table.record_at(static_cast<std::uint32_t>(at)));
    __builtin_prefetch(table.home_of(hash));
  }
}

// Most keys are in the first slot with their tag. This settles those without a branch, fetching
// first every bucket and then every record well before it is needed.
void StateTable::guess(Messages keys, std::size_t stride, std::uint32_t trusted_below, Batch& batch,
                       std::uint32_t* positions) const {
  const StateTable table = *this;
  for (std::size_t at = 0; at < keys.count; ++at) {
    batch.hashes[at] = table.layout_.hash(keys.data + at * stride);
    if (at < kPrefetchDistance) __builtin_prefetch(table.home_of(batch.hashes[at]));
  }
  std::fill_n(batch.hashes + keys.count, kPrefetchDistance, 0);
  for (std::size_t at = 0; at < keys.count; ++at) {
    __builtin_prefetch(table.home_of(batch.hashes[at + kPrefetchDistance]));
    const Bucket& bucket = *table.home_of(batch.hashes[at]);
    const unsigned slots = bucket.matches(batch.hashes[at]) | 1U << (kBucketSlots - 1);
    positions[at] = bucket.positions[std::countr_zero(slots)];
    __builtin_prefetch(table.record_at(positions[at]));
  }
  std::size_t unsettled = 0;
  for (std::size_t at = 0; at < keys.count; ++at) {
    const bool same =
        table.layout_.same_key(table.record_at(positions[at]), keys.data + at * stride);
    batch.unsettled[unsettled] = static_cast<std::uint32_t>(at);
    unsettled +=
        static_cast<unsigned>(!same) | static_cast<unsigned>(positions[at] >= trusted_below);
  }
  batch.unsettled_count = unsettled;
}

inline std::uint32_t StateTable::search(const std::uint8_t* key, std::uint64_t hash,
                                        Bucket*& last) const {
  for (last = home_of(hash);; last = after(last)) {
    for (unsigned slots = last->matches(hash); slots != 0; slots &= slots - 1) {
      const std::uint32_t position = last->positions[std::countr_zero(slots)];
      if (layout_.same_key(record_at(position), key)) return position;
    }
    if (last->used < kBucketSlots) return kAbsent;
  }
}

bool StateTable::insert(Messages records, std::uint32_t open_from) {
  const std::size_t size = layout_.size();
  const bool competes = layout_.has_payload();
  Batch batch;
  std::uint32_t positions[kProbeBatch];
  for (std::size_t done = 0; done < records.count; done += kProbeBatch) {
    const Messages part{records.data + done * size, std::min(kProbeBatch, records.count - done)};
    guess(part, size, competes ? open_from : size_, batch, positions);
    for (std::size_t at = 0; at < batch.unsettled_count; ++at) {
      const std::uint8_t* const record = part.data + batch.unsettled[at] * size;
      const std::uint64_t hash = batch.hashes[batch.unsettled[at]];
      Bucket* bucket = nullptr;
      const std::uint32_t position = search(record, hash, bucket);
      if (position == kAbsent) {
        if (size_ == capacity_) return false;
        copy_padded(record_at(size_), record, size);
        bucket->add(hash, size_++);
      } else if (competes && position >= open_from &&
                 std::memcmp(record, record_at(position), size) < 0) {
        std::memcpy(record_at(position), record, size);
      }
    }
  }
  return true;
}

void StateTable::find(Messages keys, std::size_t stride,
                      std::vector<std::uint32_t>& positions) const {
  positions.resize(keys.count);
  Batch batch;
  for (std::size_t done = 0; done < keys.count; done += kProbeBatch) {
    const Messages part{keys.data + done * stride, std::min(kProbeBatch, keys.count - done)};
    guess(part, stride, size_, batch, &positions[done]);
    for (std::size_t at = 0; at < batch.unsettled_count; ++at) {
      const std::uint32_t index = batch.unsettled[at];
      Bucket* bucket = nullptr;
      positions[done + index] = search(part.data + index * stride, batch.hashes[index], bucket);
    }
  }
}

}  // namespace lockstep
