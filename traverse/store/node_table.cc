#include "traverse/store/node_table.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>

#include "base/run_control.h"
#include "traverse/store/record_layout.h"

namespace lockstep {
namespace {

constexpr std::size_t kNumbersInAClaim = 64;
constexpr std::size_t kFirstNodeCapacity = 1 << 14;
constexpr std::size_t kMostNodeCapacity = std::size_t{1} << 30;
constexpr std::size_t kBytesPerNode = 13;
constexpr std::size_t kKnownInMemory = 2048;
constexpr std::size_t kNodePrefetchDistance = 16;

std::size_t in_claims(std::size_t nodes) { return nodes / kNumbersInAClaim * kNumbersInAClaim; }

}  // namespace

NodeTable::NodeTable(Disk& disk, std::size_t memory_bytes, unsigned users)
    : disk_(disk),
      max_capacity_(in_claims(std::clamp(memory_bytes / 4 * 3 / kBytesPerNode,
                                         4 * kNumbersInAClaim * users, kMostNodeCapacity))),
      known_on_disk_(std::bit_floor(
          std::clamp<std::size_t>(memory_bytes / 4 / users / 32, kKnownInMemory, 1 << 22))) {}

absl::Status NodeTable::open() {
  LOCKSTEP_TRY(pairs_.grow(max_capacity_ * sizeof(std::uint64_t)));
  return index(std::min(max_capacity_, kFirstNodeCapacity));
}

absl::Status NodeTable::index(std::size_t capacity) {
  slots_.clear();
  slot_count_ = capacity / 4 * 5;
  LOCKSTEP_TRY(slots_.grow(slot_count_ * sizeof(std::uint32_t)));
  capacity_ = capacity;
  place_mask_ = static_cast<std::uint32_t>(std::bit_ceil(capacity) - 1);
  const std::size_t used = claimed_;
  for (std::size_t place = 0; place < used; ++place) {
    if (place + kNodePrefetchDistance < used) {
      __builtin_prefetch(slots() + home_of(hash_of(pairs()[place + kNodePrefetchDistance])), 1);
    }
    if (pairs()[place] == 0) continue;
    const std::uint64_t hash = hash_of(pairs()[place]);
    std::size_t slot = home_of(hash);
    while (slots()[slot] != 0) slot = slot + 1 == slot_count_ ? 0 : slot + 1;
    slots()[slot] = tag_of(hash) | static_cast<std::uint32_t>(place);
  }
  return absl::OkStatus();
}

absl::Status NodeTable::make_room() {
  if (claimed_ < capacity_) return absl::OkStatus();
  claimed_ = capacity_;
  if (capacity_ < max_capacity_)
    return index(std::min(max_capacity_, in_claims(capacity_ / 2 * 3)));
  if (std::uint64_t{first_} + 2 * capacity_ >= UINT32_MAX)
    return absl::CancelledError(cut::kMaxStates);
  // The slots give up their memory for the while, and after a failure the table is as it was.
  slots_.clear();
  absl::Status moved = move_to_disk();
  LOCKSTEP_TRY(index(capacity_));
  return moved;
}

absl::Status NodeTable::move_to_disk() {
  if (!old_pairs_.is_open()) LOCKSTEP_TRY(old_pairs_.open(disk_));
  LOCKSTEP_TRY(old_pairs_.write(std::uint64_t{first_} * sizeof(std::uint64_t),
                                as_text(pairs_.data(), pairs_.size())));
  Mapping room;
  LOCKSTEP_TRY(room.grow(capacity_ / 2 * sizeof(DiskIndex::Entry)));
  auto* const entries = reinterpret_cast<DiskIndex::Entry*>(room.data());
  for (const std::size_t begin : {std::size_t{0}, capacity_ / 2}) {
    std::size_t count = 0;
    for (std::size_t place = begin; place < begin + capacity_ / 2; ++place) {
      if (pairs()[place] == 0) continue;
      entries[count++] = {static_cast<std::uint32_t>(hash_of(pairs()[place])),
                          static_cast<std::uint32_t>(first_ + place)};
    }
    LOCKSTEP_TRY(old_index_.add(disk_, {entries, count}));
  }
  std::memset(pairs_.data(), 0, pairs_.size());
  first_ += static_cast<std::uint32_t>(capacity_);
  claimed_ = 0;
  return absl::OkStatus();
}

NodeTable::User::User(NodeTable& table) : table_(table), by_pair_(kKnownInMemory) {}

bool NodeTable::User::claim_numbers() {
  while (status_.ok()) {
    const std::size_t place = table_.claimed_.fetch_add(kNumbersInAClaim);
    if (place < table_.capacity_) {
      next_ = table_.first_ + static_cast<std::uint32_t>(std::max<std::size_t>(place, 1));
      end_ = table_.first_ + static_cast<std::uint32_t>(place + kNumbersInAClaim);
      return true;
    }
    unlock();
    {
      const std::lock_guard alone(table_.mutex_);
      status_ = table_.make_room();
    }
    lock();
  }
  return false;
}

std::uint32_t NodeTable::User::look_up(std::uint64_t pair, std::uint64_t hash,
                                       std::uint32_t newest_part) {
  if (pair == 0) return 0;
  // A claim from before the pairs went to disk is void.
  if ((next_ == end_ || next_ < table_.first_) && !claim_numbers()) return 0;
  const std::uint32_t number = find_or_add(pair, hash, newest_part);
  if (status_.ok()) by_pair_[hash >> 32 & (by_pair_.size() - 1)] = {pair, number};
  return number;
}

std::uint32_t NodeTable::User::find_or_add(std::uint64_t pair, std::uint64_t hash,
                                           std::uint32_t newest_part) {
  std::uint64_t* const pairs = table_.pairs();
  const std::uint32_t mask = table_.place_mask_;
  const std::uint32_t tag = table_.tag_of(hash);
  bool may_be_old = newest_part < table_.first_;
  for (std::size_t at = table_.home_of(hash);; at = at + 1 == table_.slot_count_ ? 0 : at + 1) {
    const std::atomic_ref<std::uint32_t> slot(table_.slots()[at]);
    std::uint32_t held = slot.load(std::memory_order_acquire);
    if (held == 0) {
      const std::uint32_t old = std::exchange(may_be_old, false) ? old_number_of(pair, hash) : 0;
      if (old != 0 || !status_.ok()) return old;
      const std::uint32_t place = next_ - table_.first_;
      pairs[place] = pair;
      if (slot.compare_exchange_strong(held, tag | place, std::memory_order_acq_rel))
        return next_++;
      pairs[place] = 0;
    }
    if ((held & ~mask) == tag && pairs[held & mask] == pair) return table_.first_ + (held & mask);
  }
}

std::uint32_t NodeTable::User::old_number_of(std::uint64_t pair, std::uint64_t hash) {
  const absl::StatusOr<std::uint32_t> found =
      table_.old_index_.find(static_cast<std::uint32_t>(hash),
                             [&](std::uint32_t number) { return pair_of(number) == pair; });
  status_.Update(found.status());
  return found.ok() && *found != DiskIndex::kAbsent ? *found : 0;
}

std::uint64_t NodeTable::User::old_pair_of(std::uint32_t number) {
  if (by_number_.empty()) {
    by_number_.resize(table_.known_on_disk_);
    by_pair_.assign(table_.known_on_disk_, {});
  }
  Known& known = by_number_[number & (by_number_.size() - 1)];
  if (known.number == number) return known.pair;
  known = {};
  const absl::Status read = table_.old_pairs_.read(std::uint64_t{number} * sizeof known.pair,
                                                   &known.pair, sizeof known.pair);
  if (read.ok()) known.number = number;
  status_.Update(read);
  return known.pair;
}

}  // namespace lockstep
