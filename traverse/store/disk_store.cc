#include <algorithm>
#include <bit>

#include "traverse/store/disk_index.h"
#include "traverse/store/state_store.h"
#include "traverse/store/state_table.h"

namespace lockstep {
namespace {

constexpr std::size_t kStreamedBytes = std::size_t{64} << 10;
// Streaming this much costs about as much as one look into an index.
constexpr std::size_t kBytesPerLookup = 2048;
// Indexing a state costs about as much as streaming it this often.
constexpr std::size_t kStreamsPerIndexing = 32;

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

// The first states of a shard, by key.
struct ShardIndex {
  DiskIndex index;
  std::uint64_t streamed = 0;  // The states that an index would have spared, since it last grew.
};

// Delayed duplicate detection: a level's candidates are gathered first. Then, shard by shard, they
// go into a table, and the shard's file is streamed past it to strike out the old ones. That
// would be quadratic for thin levels, so those look their few candidates up in an index on disk.
class DiskStore final : public StateStore {
 public:
  explicit DiskStore(const Parts& parts)
      : parts_(parts),
        size_(parts.layout.size()),
        sizes_(parts.levels.sizes()),
        states_per_lookup_(kBytesPerLookup / size_ + 2) {}

  absl::Status shrink(std::size_t table_bytes) override {
    max_capacity_ = std::max<std::size_t>(
        StateTable::capacity_in(table_bytes / parts_.context.pool.workers(), size_ + 1), 1);
    joins_.clear();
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

  absl::Status add(const ShardExchange& records, const Located& /*placed*/) override {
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
      std::optional<std::uint32_t> indexed;
      for (; unanswered > 0; wanted = std::max(2 * wanted, queries.count(shard))) {
        LOCKSTEP_TRY(parts_.context.poll(worker));
        if (end == 0) return unsteady_game();
        if (end <= indexed.value_or(0))
          return locate_by_index(worker, {shard, 0, end}, queries, take, unanswered);
        wanted = std::min<std::size_t>({wanted, end - indexed.value_or(0), max_capacity_});
        end -= static_cast<std::uint32_t>(wanted);
        const Slice stretch{shard, end, static_cast<std::uint32_t>(wanted)};
        if (wanted > 0) LOCKSTEP_TRY(locate_in(worker, stretch, queries, take, unanswered));
        if (indexed || unanswered == 0) continue;
        LOCKSTEP_ASSIGN(indexed, part_to_look_up(worker, shard, queries.count(shard), end));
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
        shard, [&](Messages some) { return gather(worker, of_class(join, some, keys)); });
    if (absl::IsResourceExhausted(gathered)) {
      LOCKSTEP_TRY(add_class(worker, records, shard, {keys.index, 2 * keys.count}));
      return add_class(worker, records, shard, {keys.index + keys.count, 2 * keys.count});
    }
    LOCKSTEP_TRY(gathered);
    LOCKSTEP_TRY(strike_out_old(worker, shard));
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

  absl::Status gather(unsigned worker, Messages records) const {
    JoinTable& join = *joins_[worker];
    while (!join.table.insert(records, size_, 0, parts_.coder(worker))) {
      if (join.table.capacity() == max_capacity_) return absl::ResourceExhaustedError("full");
      join.attach(join.table.size(), std::min(max_capacity_, 2 * join.table.capacity()));
    }
    return absl::OkStatus();
  }

  absl::Status stream(
      unsigned worker, unsigned shard, std::uint32_t begin, std::uint32_t end,
      const std::function<absl::Status(std::uint32_t first, Messages)>& take) const {
    const auto step = static_cast<std::uint32_t>(kStreamedBytes / size_ + 1);
    for (Slice slice{shard, begin, 0}; slice.begin < end; slice.begin += slice.count) {
      slice.count = std::min(step, end - slice.begin);
      LOCKSTEP_ASSIGN(const std::uint8_t* const records, read(slice, joins_[worker]->room));
      LOCKSTEP_TRY(take(slice.begin, {records, slice.count}));
    }
    return absl::OkStatus();
  }

  // How many of the shard's first `end` states are better searched through the index than streamed.
  // The index is extended once streaming has cost as much as that will.
  absl::StatusOr<std::uint32_t> part_to_look_up(unsigned worker, unsigned shard, std::uint64_t keys,
                                                std::uint32_t end) {
    if (keys * states_per_lookup_ >= end) return 0;
    auto& [index, streamed] = indices_[shard];
    const std::uint64_t lacking = end - std::min<std::uint64_t>(index.size(), end);
    streamed += lacking;
    if (lacking >= states_per_lookup_ &&
        streamed >= lacking * std::min(kStreamsPerIndexing, states_per_lookup_)) {
      streamed = 0;
      LOCKSTEP_TRY(extend_index(worker, shard, end));
    }
    const auto indexed = static_cast<std::uint32_t>(std::min<std::uint64_t>(index.size(), end));
    return keys * states_per_lookup_ < indexed ? indexed : 0;
  }

  absl::Status extend_index(unsigned worker, unsigned shard, std::uint32_t end) {
    DiskIndex& index = indices_[shard].index;
    const std::size_t most = parts_.context.plan.exchange_bytes / parts_.context.pool.workers() /
                             sizeof(DiskIndex::Entry) / 2;
    std::vector<DiskIndex::Entry> entries;
    const auto take = [&](std::uint32_t first, Messages records) -> absl::Status {
      for (std::uint32_t at = 0; at < records.count; ++at) {
        entries.push_back({index_hash(records.data + at * size_), first + at});
      }
      if (entries.size() < most && first + records.count < end) return absl::OkStatus();
      LOCKSTEP_TRY(index.add(parts_.context.disk, entries));
      entries.clear();
      return parts_.context.poll(worker);
    };
    return stream(worker, shard, static_cast<std::uint32_t>(index.size()), end, take);
  }

  [[nodiscard]] std::uint32_t index_hash(const std::uint8_t* key) const {
    return static_cast<std::uint32_t>(parts_.layout.hash(key));
  }

  absl::StatusOr<std::uint32_t> look_up(JoinTable& join, unsigned shard,
                                        const std::uint8_t* key) const {
    const auto is_key = [&](std::uint32_t position) -> absl::StatusOr<bool> {
      LOCKSTEP_ASSIGN(const std::uint8_t* const record, read({shard, position, 1}, join.room));
      return parts_.layout.same_key(record, key);
    };
    return indices_[shard].index.find(index_hash(key), is_key);
  }

  absl::Status strike_out_old(unsigned worker, unsigned shard) {
    JoinTable& join = *joins_[worker];
    join.is_old.assign(join.table.size(), false);
    const std::uint32_t old = parts_.levels.sizes()[shard];
    LOCKSTEP_ASSIGN(const std::uint32_t indexed,
                    part_to_look_up(worker, shard, join.table.size(), old));
    LOCKSTEP_TRY(stream(worker, shard, indexed, old, [&](std::uint32_t, Messages records) {
      join.table.find(records, size_, join.positions);
      for (const std::uint32_t position : join.positions) {
        if (position != StateTable::kAbsent) join.is_old[position] = true;
      }
      return absl::OkStatus();
    }));
    for (std::size_t at = 0; indexed > 0 && at < join.table.size(); ++at) {
      if (join.is_old[at]) continue;
      LOCKSTEP_ASSIGN(const std::uint32_t position,
                      look_up(join, shard, join.records.data() + at * size_));
      join.is_old[at] = position != DiskIndex::kAbsent;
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

  absl::Status locate_by_index(unsigned worker, const Slice& rest, const ShardExchange& queries,
                               const Located& take, std::uint64_t unanswered) {
    JoinTable& join = *joins_[worker];
    LOCKSTEP_TRY(queries.read(rest.shard, [&](Messages some) -> absl::Status {
      join.positions.clear();
      for (std::size_t at = 0; at < some.count; ++at) {
        LOCKSTEP_ASSIGN(const std::uint32_t position,
                        look_up(join, rest.shard, some.data + at * queries.message_size()));
        join.positions.push_back(position < rest.count ? position : StateTable::kAbsent);
        unanswered -= position < rest.count;
      }
      take(worker, rest.shard, some, join.positions.data());
      return absl::OkStatus();
    }));
    return unanswered == 0 ? absl::OkStatus() : unsteady_game();
  }

  Parts parts_;
  std::size_t size_;
  ShardSizes sizes_;
  std::size_t states_per_lookup_;
  std::size_t max_capacity_ = 0;
  std::array<ShardIndex, kShards> indices_;
  std::vector<std::unique_ptr<JoinTable>> joins_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<StateStore>> StateStore::on_disk(const Parts& parts) {
  auto store = std::make_unique<DiskStore>(parts);
  LOCKSTEP_TRY(store->shrink(parts.table_bytes));
  return std::unique_ptr<StateStore>(std::move(store));
}

}  // namespace lockstep
