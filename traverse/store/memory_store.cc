#include <algorithm>

#include "traverse/store/state_store.h"
#include "traverse/store/state_table.h"

namespace lockstep {
namespace {

// Keys spread evenly, so all shards have one capacity and grow together. The index is dropped
// before it is rebuilt from the records, so growing needs no second copy.
class MemoryStore final : public StateStore {
 public:
  explicit MemoryStore(const Parts& parts)
      : parts_(parts), tables_(kShards, StateTable(parts.layout)), written_(parts.levels.sizes()) {
    for (unsigned shard = 0; shard < kShards; ++shard) {
      if (parts.context.cluster.owns(shard)) owned_.push_back(shard);
    }
    max_capacity_ = capacity_within(parts.table_bytes);
  }

  absl::Status load() {
    const std::size_t largest = std::ranges::max(written_);
    if (largest >= max_capacity_) return no_room();
    capacity_ = std::min(max_capacity_, largest + largest / 2 + kFirstCapacity);
    for (const unsigned shard : owned_) {
      LOCKSTEP_TRY(reserve(shard));
      LOCKSTEP_TRY(parts_.files.read({shard, 0, written_[shard]}, records_[shard].data()));
    }
    return rebuild(written_);
  }

  // The more probes a shard gets in one visit, the more of them share a page or a cache line.
  [[nodiscard]] std::optional<std::size_t> round_bytes() const override {
    return std::max(kSmallIndexBytes, index_.size() / 6);
  }

  [[nodiscard]] ShardSizes sizes() const override {
    ShardSizes sizes{};
    for (const unsigned shard : owned_) sizes[shard] = tables_[shard].size();
    return sizes;
  }

  absl::Status shrink(std::size_t table_bytes) override {
    max_capacity_ = capacity_within(table_bytes);
    if (capacity_ <= max_capacity_) return absl::OkStatus();
    if (std::ranges::max(sizes()) >= max_capacity_) return no_room();
    capacity_ = max_capacity_;
    return rebuild(sizes());
  }

  absl::Status add(const ShardExchange& records, const Located& placed) override {
    const auto add_shard = [&](unsigned worker, unsigned shard) {
      std::vector<std::uint32_t> positions;
      return records.read(shard, [&](Messages some) {
        if (placed) positions.resize(some.count);
        if (!tables_[shard].insert(some, records.message_size(), parts_.levels.sizes()[shard],
                                   parts_.coder(worker), placed ? positions.data() : nullptr)) {
          return no_room();
        }
        if (placed) placed(worker, shard, some, positions.data());
        return absl::OkStatus();
      });
    };
    for (;;) {
      absl::Status status = records.for_each_shard(add_shard);
      if (!absl::IsResourceExhausted(status) || capacity_ == max_capacity_) return status;
      const std::size_t factor = index_.size() < kSmallIndexBytes ? 4 : 2;
      capacity_ = std::min(max_capacity_, capacity_ * factor);
      LOCKSTEP_TRY(rebuild(sizes()));
    }
  }

  absl::Status locate(const ShardExchange& queries, const LevelBelow& /*below*/,
                      const Located& take) override {
    return queries.for_each_shard([&](unsigned worker, unsigned shard) {
      std::vector<std::uint32_t> positions;
      return queries.read(shard, [&](Messages some) {
        tables_[shard].find(some, queries.message_size(), positions);
        if (std::ranges::max(positions) >= parts_.levels.sizes()[shard]) return unsteady_game();
        take(worker, shard, some, positions.data());
        return absl::OkStatus();
      });
    });
  }

  absl::StatusOr<const std::uint8_t*> read(const Slice& slice,
                                           std::vector<std::uint8_t>& /*room*/) const override {
    return address_of(slice);
  }

  absl::Status write_out() override {
    for (const unsigned shard : owned_) {
      const Slice unwritten{shard, written_[shard], parts_.levels.sizes()[shard] - written_[shard]};
      LOCKSTEP_TRY(parts_.files.write(unwritten, address_of(unwritten)));
      written_[shard] += unwritten.count;
    }
    return absl::OkStatus();
  }

 private:
  static constexpr std::size_t kFirstCapacity = 80;
  static constexpr std::size_t kSmallIndexBytes = std::size_t{2} << 20;
  static constexpr std::size_t kLargeShardBytes = std::size_t{8} << 20;

  static absl::Status no_room() { return absl::ResourceExhaustedError("no room for more states"); }

  // Each worker holds one shard's records twice while it moves them.
  [[nodiscard]] std::size_t capacity_within(std::size_t table_bytes) const {
    const std::size_t shares = owned_.size() + parts_.context.pool.workers();
    return StateTable::capacity_in(table_bytes / shares, parts_.layout.size());
  }

  [[nodiscard]] const std::uint8_t* address_of(const Slice& slice) const {
    return records_[slice.shard].data() + slice.begin * parts_.layout.size();
  }

  absl::Status reserve(unsigned shard) {
    const std::size_t bytes = capacity_ * parts_.layout.size() + kRecordPadding;
    const bool wastes_little = bytes >= kLargeShardBytes && capacity_ > kShards * kFirstCapacity;
    return records_[shard].grow(bytes,
                                wastes_little ? Mapping::Pages::huge : Mapping::Pages::small);
  }

  absl::Status rebuild(const ShardSizes& sizes) {
    index_.clear();
    const std::size_t bytes_each = StateTable::index_bytes(capacity_);
    LOCKSTEP_TRY(index_.grow(bytes_each * owned_.size()));
    const auto rebuild_shard = [&](unsigned /*worker*/, std::size_t turn) {
      // Workers take distant parts, so that they do not wait for the same huge page.
      const std::size_t at = turn % 2 == 0 ? turn / 2 : owned_.size() - 1 - turn / 2;
      const unsigned shard = owned_[at];
      LOCKSTEP_TRY(reserve(shard));
      tables_[shard].attach(records_[shard].data(), sizes[shard], capacity_,
                            index_.data() + at * bytes_each);
      return absl::OkStatus();
    };
    return parts_.context.pool.run(owned_.size(), index_.size() >= kSmallIndexBytes, rebuild_shard);
  }

  Parts parts_;
  std::vector<unsigned> owned_;
  std::vector<StateTable> tables_;
  std::array<Mapping, kShards> records_;
  Mapping index_;
  ShardSizes written_;
  std::size_t capacity_ = 0;
  std::size_t max_capacity_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<StateStore>> StateStore::in_memory(const Parts& parts) {
  auto store = std::make_unique<MemoryStore>(parts);
  LOCKSTEP_TRY(store->load());
  return std::unique_ptr<StateStore>(std::move(store));
}

}  // namespace lockstep
