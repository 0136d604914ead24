#include "traverse/store/state_table.h"

#include <algorithm>
#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace lockstep {
namespace {

constexpr unsigned kBucketSlots = 12;
constexpr std::size_t kRecordsPerBucket = 9;  // On average, in a full table.
constexpr std::size_t kLeastTableBytes = 512;
constexpr std::size_t kProbeBatch = 1088;
constexpr std::size_t kPrefetchDistance = 32;

// Never 0, which marks a free slot.
std::uint8_t tag_of(std::uint64_t hash) {
  return std::max<std::uint8_t>(static_cast<std::uint8_t>(hash >> 32), 1);
}

Messages part_of(Messages all, std::size_t stride, std::size_t first) {
  return {all.data + first * stride, std::min(kProbeBatch, all.count - first)};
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
    const __m128i same =
        _mm_cmpeq_epi8(all, _mm_set1_epi32(static_cast<int>(tag_of(hash) * 0x01010101U)));
    return static_cast<unsigned>(_mm_movemask_epi8(same)) & ((1U << kBucketSlots) - 1);
#else
    unsigned bits = 0;
    for (unsigned slot = 0; slot < used; ++slot)
      bits |= unsigned{tags[slot] == tag_of(hash)} << slot;
    return bits;
#endif
  }

  // Position 0, which is surely in the cache, if there is none.
  [[nodiscard]] std::uint32_t first_match(std::uint64_t hash) const {
    const unsigned slots = matches(hash);
    return positions[std::countr_zero(slots | 1U << (kBucketSlots - 1))] & (0U - (slots != 0));
  }

  void add(std::uint64_t hash, std::uint32_t position) {
    const std::uint32_t slot = used++;
    tags[slot] = tag_of(hash);
    positions[slot] = position;
  }
};

// The table's working parts as local values, which byte writes cannot alias.
template <class Layout>
class StateTable::Prober {
 public:
  Prober(const StateTable& table, Layout layout)
      : layout_(layout),
        records_(table.records_),
        buckets_(table.buckets_),
        bucket_count_(table.bucket_count_) {}

  void index(std::uint32_t size) const {
    std::uint64_t ahead[kPrefetchDistance];
    for (std::size_t at = 0; at < size + kPrefetchDistance; ++at) {
      std::uint64_t& hash = ahead[at % kPrefetchDistance];
      if (at >= kPrefetchDistance) {
        Bucket* bucket = home_of(hash);
        while (bucket->used == kBucketSlots) bucket = after(bucket);
        bucket->add(hash, static_cast<std::uint32_t>(at - kPrefetchDistance));
      }
      if (at >= size) continue;
      hash = layout_.hash(record_at(at));
      __builtin_prefetch(home_of(hash));
    }
  }

  // Most keys are in the first slot with their tag. This finds those without a branch, fetching
  // first each bucket and then each record well before it is needed. It passes the other keys, and
  // those found from `trusted_below` on, to `settle`, and stops when that returns false.
  [[gnu::always_inline]] bool probe(Messages keys, std::size_t stride, std::uint32_t trusted_below,
                                    std::uint32_t* positions, const auto& settle) const {
    std::uint64_t hashes[kProbeBatch + kPrefetchDistance];
    for (std::size_t at = 0; at < keys.count; ++at) {
      hashes[at] = layout_.hash(keys.data + at * stride);
    }
    std::fill_n(hashes + keys.count, kPrefetchDistance, 0);
    for (std::size_t at = 0; at < kPrefetchDistance; ++at) __builtin_prefetch(home_of(hashes[at]));
    for (std::size_t at = 0; at < keys.count; ++at) {
      __builtin_prefetch(home_of(hashes[at + kPrefetchDistance]));
      positions[at] = home_of(hashes[at])->first_match(hashes[at]);
      __builtin_prefetch(record_at(positions[at]));
    }
    std::uint32_t unsettled[kProbeBatch];
    std::size_t count = 0;
    for (std::uint32_t at = 0; at < keys.count; ++at) {
      const bool same = layout_.same_key(record_at(positions[at]), keys.data + at * stride);
      unsettled[count] = at;
      count += unsigned{!same} | unsigned{positions[at] >= trusted_below};
    }
    for (std::size_t at = 0; at < count; ++at) {
      const Bucket* const home = home_of(hashes[unsettled[at]]);
      __builtin_prefetch(home + (home->used == kBucketSlots));
    }
    for (std::size_t at = 0; at < count; ++at) {
      if (!settle(unsettled[at], hashes[unsettled[at]])) return false;
    }
    return true;
  }

  // The key's position, or else kAbsent with `last` at the bucket that would take it.
  [[gnu::always_inline]] std::uint32_t search(const std::uint8_t* key, std::uint64_t hash,
                                              Bucket*& last) const {
    for (last = home_of(hash);; last = after(last)) {
      for (unsigned slots = last->matches(hash); slots != 0; slots &= slots - 1) {
        const std::uint32_t position = last->positions[std::countr_zero(slots)];
        if (layout_.same_key(record_at(position), key)) return position;
      }
      if (last->used < kBucketSlots) return kAbsent;
    }
  }

  [[nodiscard]] std::uint8_t* record_at(std::size_t position) const {
    return records_ + position * layout_.size();
  }

 private:
  [[nodiscard]] Bucket* home_of(std::uint64_t hash) const {
    return buckets_ + ((hash & UINT32_MAX) * bucket_count_ >> 32);
  }
  [[nodiscard]] Bucket* after(Bucket* bucket) const {
    return bucket + 1 == buckets_ + bucket_count_ ? buckets_ : bucket + 1;
  }

  Layout layout_;
  std::uint8_t* records_;
  Bucket* buckets_;
  std::size_t bucket_count_;
};

std::size_t StateTable::index_bytes(std::size_t capacity) {
  static_assert(sizeof(Bucket) == 64);
  return (capacity / kRecordsPerBucket + 1) * sizeof(Bucket);
}

std::size_t StateTable::capacity_in(std::size_t bytes, std::size_t bytes_each) {
  const std::size_t buckets = bytes / (sizeof(Bucket) + kRecordsPerBucket * bytes_each);
  if (buckets > 0) return std::min(kMaxCapacity, buckets * kRecordsPerBucket - 1);
  return std::min(kRecordsPerBucket - 1, std::max(bytes, kLeastTableBytes) / bytes_each);
}

void StateTable::attach(std::uint8_t* records, std::size_t size, std::size_t capacity,
                        std::uint8_t* index) {
  records_ = records;
  size_ = static_cast<std::uint32_t>(size);
  capacity_ = capacity;
  buckets_ = reinterpret_cast<Bucket*>(index);
  bucket_count_ = index_bytes(capacity) / sizeof(Bucket);
  std::memset(index, 0, index_bytes(capacity));
  layout_.specialise([this](auto layout) { Prober(*this, layout).index(size_); });
}

bool StateTable::insert(Messages records, std::size_t stride, std::uint32_t open_from,
                        StateCodec::Coder* coder, std::uint32_t* placed) {
  return layout_.specialise([=, this](const auto layout) {
    const Prober prober(*this, layout);
    const bool competes = layout.has_payload();
    const auto precedes = [&](const std::uint8_t* one, const std::uint8_t* other) {
      const int order = std::memcmp(one, other, layout.size());
      return order != 0 && (coder != nullptr ? coder->precedes(one, other) : order < 0);
    };
    std::uint32_t positions[kProbeBatch];
    for (std::size_t done = 0; done < records.count; done += kProbeBatch) {
      const Messages part = part_of(records, stride, done);
      const auto settle = [&](std::uint32_t index, std::uint64_t hash) {
        const std::uint8_t* const record = part.data + index * stride;
        Bucket* bucket = nullptr;
        std::uint32_t position = prober.search(record, hash, bucket);
        if (position == kAbsent) {
          if (size_ == capacity_) return false;
          position = size_++;
          layout.copy(prober.record_at(position), record);
          bucket->add(hash, position);
        } else if (competes && position >= open_from &&
                   precedes(record, prober.record_at(position))) {
          std::memcpy(prober.record_at(position), record, layout.size());
        }
        positions[index] = position;
        return true;
      };
      const std::uint32_t trusted_below = competes ? open_from : size_;
      if (!prober.probe(part, stride, trusted_below, positions, settle)) return false;
      if (placed != nullptr) std::copy_n(positions, part.count, placed + done);
    }
    return true;
  });
}

void StateTable::find(Messages keys, std::size_t stride,
                      std::vector<std::uint32_t>& positions) const {
  positions.resize(keys.count);
  layout_.specialise([this, keys, stride, all = positions.data()](const auto layout) {
    const Prober prober(*this, layout);
    for (std::size_t done = 0; done < keys.count; done += kProbeBatch) {
      const Messages part = part_of(keys, stride, done);
      prober.probe(part, stride, size_, all + done, [&](std::uint32_t index, std::uint64_t hash) {
        Bucket* bucket = nullptr;
        all[done + index] = prober.search(part.data + index * stride, hash, bucket);
        return true;
      });
    }
  });
}

}  // namespace lockstep
