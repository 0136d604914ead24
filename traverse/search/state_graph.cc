#include "traverse/search/state_graph.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace lockstep {

// Deals out a level in batches.
class StateGraph::Turns {
 public:
  Turns(std::span<const Slice> level, std::size_t batch_size)
      : rest_(level), batch_size_(static_cast<std::uint32_t>(batch_size)) {
    for (const Slice& slice : level) states_left_ += slice.count;
  }

  [[nodiscard]] bool empty() const { return states_left_ == 0; }
  [[nodiscard]] bool worth_sharing() const { return states_left_ > batch_size_; }

  std::optional<Slice> take() {
    const std::lock_guard lock(mutex_);
    if (empty()) return std::nullopt;
    const Slice& slice = rest_.front();
    const Slice batch{slice.shard, slice.begin + taken_,
                      std::min(batch_size_, slice.count - taken_)};
    states_left_ -= batch.count;
    taken_ += batch.count;
    if (taken_ == slice.count) {
      rest_ = rest_.subspan(1);
      taken_ = 0;
    }
    return batch;
  }

 private:
  std::mutex mutex_;
  std::span<const Slice> rest_;
  std::uint32_t batch_size_;
  std::uint32_t taken_ = 0;
  std::uint64_t states_left_ = 0;
};

StateGraph::StateGraph(SearchContext& search_context, Space& game)
    : context(search_context),
      space(game),
      raw_layout(game.layout()),
      layout(game.layout()),
      levels(search_context.disk, search_context.plan.array_bytes / 2),
      rooms_(search_context.pool.workers()),
      counting_(game.batch_size()) {
  std::iota(counting_.begin(), counting_.end(), 0);
}

absl::Status StateGraph::walk(std::size_t depth, const Visit& visit, ShardExchange* exchange,
                              const std::function<absl::Status()>& consume) {
  context.progress.depth = depth;
  const absl::Status loaded = levels.load(depth);
  Turns turns(loaded.ok() ? levels.at(depth) : std::span<const Slice>(), space.batch_size());
  ShardExchange* const early_exchange = store->round_bytes() ? exchange : nullptr;
  for (bool more = true; more;) {
    absl::Status visited = loaded.ok() ? run_round(turns, visit, early_exchange) : loaded;
    visited.Update(codec_status());
    LOCKSTEP_ASSIGN(more, context.cluster.any(visited, !turns.empty()));
    if (exchange == nullptr || (more && early_exchange == nullptr)) continue;
    LOCKSTEP_TRY(exchange->deliver());
    absl::Status consumed = consume();
    consumed.Update(codec_status());
    LOCKSTEP_TRY(context.cluster.agree(consumed));
    exchange->clear();
  }
  return absl::OkStatus();
}

// A round ends when the level does, when enough messages wait, or when other ranks are due some
// updates.
absl::Status StateGraph::run_round(Turns& turns, const Visit& visit,
                                   ShardExchange* early_exchange) {
  const SearchContext::Clock::time_point end =
      SearchContext::Clock::now() + std::chrono::milliseconds(500);
  const std::size_t enough_bytes = store->round_bytes().value_or(0) / context.pool.workers();
  std::atomic<bool> over = false;
  const auto take_turn = [&](unsigned worker) -> absl::StatusOr<bool> {
    LOCKSTEP_TRY(context.poll(worker));
    const std::optional<Slice> slice = turns.take();
    if (!slice) return false;
    LOCKSTEP_ASSIGN(const std::uint8_t* const records, store->read(*slice, rooms_[worker].read));
    LOCKSTEP_TRY(visit({worker, *slice, records}));
    return (early_exchange == nullptr || !early_exchange->outbox(worker).holds(enough_bytes)) &&
           SearchContext::Clock::now() < end;
  };
  const auto work = [&](unsigned worker, std::size_t /*index*/) {
    while (!over) {
      const absl::StatusOr<bool> goes_on = take_turn(worker);
      if (!goes_on.value_or(false)) over = true;
      LOCKSTEP_TRY(goes_on.status());
    }
    return absl::OkStatus();
  };
  return context.pool.run(context.pool.workers(), turns.worth_sharing(), work);
}

absl::Status StateGraph::codec_status() {
  absl::Status status;
  for (unsigned worker = 0; codec && worker < rooms_.size(); ++worker) {
    status.Update(codec->coder(worker).take_status());
  }
  return status;
}

absl::Status StateGraph::fold(unsigned worker, Found& found) {
  WorkerRoom& room = rooms_[worker];
  if (room.shards.size() < found.count) {
    room.shards.resize(found.count);
    room.stored.resize(found.count * layout.size() + kRecordPadding);
  }
  codec->coder(worker).fold(found.records, found.count, found.statuses, room.stored.data(),
                            room.shards.data());
  found.stored = room.stored.data();
  found.shards = room.shards.data();
  return codec->coder(worker).take_status();
}

absl::StatusOr<StateGraph::Found> StateGraph::as_found(const Space::Successors& one) {
  Found found{one, counting_.data(), one.records};
  found.parents = counting_.data();
  if (codec) LOCKSTEP_TRY(fold(0, found));
  return found;
}

absl::StatusOr<ShardExchange> StateGraph::exchange(std::vector<std::size_t> state_sizes,
                                                   std::size_t rest) {
  const std::size_t size = std::accumulate(state_sizes.begin(), state_sizes.end(), rest);
  return ShardExchange::create(context, size, {codec.get(), std::move(state_sizes)});
}

// One state at a time, so that its successors are folded while it lies unfolded.
absl::Status StateGraph::expand_compressed(const Batch& batch, const Keep& keep, const Take& take,
                                           Form needed) {
  for (std::uint32_t index = 0; index < batch.slice.count; ++index) {
    if (keep && !keep(index)) continue;
    const std::uint8_t* const parent =
        codec->coder(batch.worker)
            .unfold(record_in(batch, index),
                    record_in(batch, std::min(index + 1, batch.slice.count - 1)));
    LOCKSTEP_TRY(codec->coder(batch.worker).take_status());
    for (std::size_t parents_done = 0; parents_done == 0;) {
      LOCKSTEP_ASSIGN(const Space::Successors successors, space.expand(batch.worker, parent, 1));
      parents_done = successors.parents_done;
      Found found{successors, &index};
      if (needed == Form::stored) LOCKSTEP_TRY(fold(batch.worker, found));
      take(found);
    }
  }
  return absl::OkStatus();
}

absl::Status StateGraph::expand(const Batch& batch, const Keep& keep, const Take& take,
                                Form needed) {
  if (codec) return expand_compressed(batch, keep, take, needed);
  const std::size_t size = layout.size();
  const std::uint8_t* records = batch.records;
  std::span<const std::uint32_t> origins(counting_.data(), batch.slice.count);
  if (keep) {
    WorkerRoom& room = rooms_[batch.worker];
    room.kept.resize(counting_.size() * size + kRecordPadding);
    room.origins.clear();
    for (const std::uint32_t index : origins) {
      if (!keep(index)) continue;
      copy_padded(&room.kept[room.origins.size() * size], records + index * size, size);
      room.origins.push_back(index);
    }
    records = room.kept.data();
    origins = room.origins;
  }
  while (!origins.empty()) {
    LOCKSTEP_ASSIGN(const Space::Successors successors,
                    space.expand(batch.worker, records, origins.size()));
    take({successors, origins.data(), successors.records});
    records += successors.parents_done * size;
    origins = origins.subspan(successors.parents_done);
  }
  return absl::OkStatus();
}

absl::Status StateGraph::share_updates() {
  if (!space.has_updates()) return absl::OkStatus();
  const std::vector<std::string> all = context.cluster.gather(space.take_updates());
  absl::Status status;
  for (unsigned rank = 0; rank < all.size(); ++rank) {
    if (rank != context.cluster.rank()) status.Update(space.learn(all[rank]));
    if (journal) status.Update(journal(all[rank]));
  }
  return context.cluster.agree(status);
}

StateGraph::Keep StateGraph::running_in(const Batch& batch, bool level_has_wins) const {
  if (!level_has_wins) return {};
  return [this, &batch](std::uint32_t index) {
    const std::uint8_t* const record = raw(batch.worker, record_in(batch, index));
    return space.inspect(batch.worker, record).status == GameStatus::running;
  };
}

}  // namespace lockstep
