#include <algorithm>
#include <bit>

#include "traverse/store/state_store.h"
#include "traverse/store/state_table.h"

namespace lockstep {
namespace {

constexpr std::size_t kStreamedBytes = std::size_t{64} << 10;

// One worker's table, for one shard at a time.
struct JoinTable {
  explicit JoinTable(const RecordLayout& layout) : table(layout) {}

  void attach(std::size_t size, std::size_t capacity) {
    table.attach(records.data(), size, capacity, index.data());
  }

  StateTable table;
  Mapping records;
  Mapping index;
  std::vector<bool> is_old;
  std::vector<std::uint8_t> room;
  std::vector<std::uint32_t> positions;
};

// The keys of a shard that agree on some more bits of their hash. `count` is a power of two.
struct KeyClass {
  std::uint64_t index;
  std::uint64_t count;
};

// Delayed duplicate detection: a level's candidates are gathered first. Then, shard by shard, they
// go into a table, and the shard's file is streamed past it to strike out the old ones.
class DiskStore final : public StateStore {
 public:
  explicit DiskStore(const Parts& parts)
      : parts_(parts),
        size_(parts.layout.size()),
        sizes_(parts.levels.sizes()),
        max_capacity_(StateTable::capacity_in(
            parts.context.plan.table_bytes / parts.context.pool.workers(), size_ + 1)) {}

  absl::Status reserve() {
    for (unsigned worker = 0; worker < parts_.context.pool.workers(); ++worker) {
      JoinTable& join = *joins_.emplace_back(std::make_unique<JoinTable>(parts_.layout));
      LOCKSTEP_TRY(join.records.grow(max_capacity_ * size_ + kRecordPadding));
      LOCKSTEP_TRY(join.index.grow(StateTable::index_bytes(max_capacity_)));
    }
    return absl::OkStatus();
  }

  [[nodiscard]] std::optional<std::size_t> round_bytes() const override { return std::nullopt; }
  [[nodiscard]] ShardSizes sizes() const override { return sizes_; }
  absl::Status write_out() override { return absl::OkStatus(); }

  absl::Status add(const ShardExchange& records) override {
    return records.for_each_shard([&](unsigned worker, unsigned shard) {
      return add_class(worker, records, shard, {0, 1});
    });
  }

  // Loads the level below, where most successors are, and then ever longer stretches before it.
  absl::Status locate(const ShardExchange& queries, const LevelBelow& below,
                      const Located& take) override {
    return queries.for_each_shard([&](unsigned worker, unsigned shard) -> absl::Status {
      std::uint64_t unanswered = queries.count(shard);
      std::uint32_t end = below.end[shard];
      std::size_t wanted = end - below.begin[shard];
      for (; unanswered > 0; wanted = std::max(2 * wanted, queries.count(shard))) {
        LOCKSTEP_TRY(parts_.context.poll(worker));
        if (end == 0) return unsteady_game();
        wanted = std::min<std::size_t>({wanted, end, max_capacity_});
        end -= static_cast<std::uint32_t>(wanted);
        const Slice stretch{shard, end, static_cast<std::uint32_t>(wanted)};
        if (wanted > 0) LOCKSTEP_TRY(locate_in(worker, stretch, queries, take, unanswered));
      }
      return absl::OkStatus();
    });
  }

  absl::StatusOr<const std::uint8_t*> read(const Slice& slice,
                                           std::vector<std::uint8_t>& room) const override {
    room.resize(std::max(room.size(), slice.count * size_ + kRecordPadding));
    LOCKSTEP_TRY(parts_.files.read(slice, room.data()));
    return room.data();
  }

 private:
  // A class that overflows the table is halved.
  absl::Status add_class(unsigned worker, const ShardExchange& records, unsigned shard,
                         KeyClass keys) {
    LOCKSTEP_TRY(parts_.context.poll(worker));
    JoinTable& join = *joins_[worker];
    join.attach(0, std::min<std::size_t>(max_capacity_, records.count(shard) / keys.count / 4 + 8));
    const absl::Status gathered = records.read(
        shard, [&](Messages some) { return gather(join, of_class(join, some, keys)); });
    if (absl::IsResourceExhausted(gathered)) {
      LOCKSTEP_TRY(add_class(worker, records, shard, {keys.index, 2 * keys.count}));
      return add_class(worker, records, shard, {keys.index + keys.count, 2 * keys.count});
    }
    LOCKSTEP_TRY(gathered);
    LOCKSTEP_TRY(strike_out_old(join, shard));
    return append_new(join, shard);
  }

  Messages of_class(JoinTable& join, Messages records, KeyClass keys) const {
    if (keys.count == 1) return records;
    join.room.resize(std::max(join.room.size(), records.count * size_ + kRecordPadding));
    std::size_t kept = 0;
    for (std::size_t at = 0; at < records.count; ++at) {
      const std::uint8_t* const record = records.data + at * size_;
      const std::uint64_t bits = std::rotr(parts_.layout.hash(record), 40);
      if ((bits & (keys.count - 1)) == keys.index) {
        copy_padded(&join.room[kept++ * size_], record, size_);
      }
    }
    return {join.room.data(), kept};
  }

  absl::Status gather(JoinTable& join, Messages records) const {
    while (!join.table.insert(records, 0)) {
      if (join.table.capacity() == max_capacity_) return absl::ResourceExhaustedError("full");
      join.attach(join.table.size(), std::min(max_capacity_, 2 * join.table.capacity()));
    }
    return absl::OkStatus();
  }

  absl::Status strike_out_old(JoinTable& join, unsigned shard) const {
    join.is_old.assign(join.table.size(), false);
    const std::uint32_t old = parts_.levels.sizes()[shard];
    const auto step = static_cast<std::uint32_t>(kStreamedBytes / size_ + 1);
    for (Slice slice{shard, 0, 0}; slice.begin < old; slice.begin += slice.count) {
      slice.count = std::min(step, old - slice.begin);
      LOCKSTEP_ASSIGN(const std::uint8_t* const records, read(slice, join.room));
      join.table.find({records, slice.count}, size_, join.positions);
      for (const std::uint32_t position : join.positions) {
        if (position != StateTable::kAbsent) join.is_old[position] = true;
      }
    }
    return absl::OkStatus();
  }

  absl::Status append_new(JoinTable& join, unsigned shard) {
    std::uint8_t* const records = join.records.data();
    std::uint32_t kept = 0;
    for (std::size_t at = 0; at < join.table.size(); ++at) {
      if (!join.is_old[at]) std::memmove(records + kept++ * size_, records + at * size_, size_);
    }
    if (kept > StateTable::kMaxCapacity - sizes_[shard])
      return absl::CancelledError(cut::kMaxStates);
    LOCKSTEP_TRY(parts_.files.write({shard, sizes_[shard], kept}, records));
    sizes_[shard] += kept;
    return absl::OkStatus();
  }

  absl::Status locate_in(unsigned worker, const Slice& stretch, const ShardExchange& queries,
                         const Located& take, std::uint64_t& unanswered) {
    JoinTable& join = *joins_[worker];
    LOCKSTEP_TRY(parts_.files.read(stretch, join.records.data()));
    join.attach(stretch.count, std::min(max_capacity_, std::size_t{stretch.count} * 3 / 2));
    return queries.read(stretch.shard, [&](Messages some) {
      join.table.find(some, queries.message_size(), join.positions);
      for (std::uint32_t& position : join.positions) {
        if (position == StateTable::kAbsent) continue;
        position += stretch.begin;
        --unanswered;
      }
      take(worker, stretch.shard, some, join.positions.data());
      return absl::OkStatus();
    });
  }

  Parts parts_;
  std::size_t size_;
  ShardSizes sizes_;
  std::size_t max_capacity_;
  std::vector<std::unique_ptr<JoinTable>> joins_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<StateStore>> StateStore::on_disk(const Parts& parts) {
  auto store = std::make_unique<DiskStore>(parts);
  LOCKSTEP_TRY(store->reserve());
  return std::unique_ptr<StateStore>(std::move(store));
}

}  // namespace lockstep
