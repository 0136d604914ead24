#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "traverse/cluster/shard_exchange.h"
#include "traverse/search/context.h"
#include "traverse/search/levels.h"
#include "traverse/space/space.h"
#include "traverse/store/state_store.h"

namespace lockstep {

/// The states found so far, level by level. No edge or parent is stored: every pass that needs
/// them walks a level and expands it again.
class StateGraph {
 public:
  /// Some states of one level and shard, on one worker's turn.
  struct Batch {
    unsigned worker;
    Slice slice;
    const std::uint8_t* records;
  };
  using Visit = std::function<absl::Status(const Batch&)>;
  using Keep = std::function<bool(std::uint32_t index)>;
  /// Successor i comes from the batch's state `origins[successors.parents[i]]`.
  using Take = std::function<void(const Space::Successors&, const std::uint32_t* origins)>;

  StateGraph(SearchContext& search_context, Space& game);

  /// Collective. Visits this rank's states of a level in parallel, in rising order of shard. If
  /// the visits post messages, those are delivered and given to `consume`, also collective: often
  /// in memory, and once on disk.
  absl::Status walk(std::size_t depth, const Visit& visit, ShardExchange* exchange = nullptr,
                    const std::function<absl::Status()>& consume = {});

  /// Expands the batch's states that `keep` accepts, which must be running; all if it is empty.
  absl::Status expand(const Batch& batch, const Keep& keep, const Take& take);
  /// A Keep for the running states. The batch must outlive it.
  [[nodiscard]] Keep running_in(const Batch& batch, bool level_has_wins) const;

  /// Collective. Passes the space's updates to the other ranks and to the journal.
  absl::Status share_updates();

  SearchContext& context;
  Space& space;
  const RecordLayout layout;
  Levels levels;
  std::unique_ptr<StateStore> store;
  std::function<absl::Status(std::string_view updates)> journal;

 private:
  class Turns;
  struct alignas(64) WorkerRoom {
    std::vector<std::uint8_t> read;
    std::vector<std::uint8_t> kept;
    std::vector<std::uint32_t> origins;
  };

  absl::Status run_round(Turns& turns, const Visit& visit, ShardExchange* early_exchange);

  std::vector<WorkerRoom> rooms_;
  std::vector<std::uint32_t> counting_;  // 0, 1, 2 and so on.
};

}  // namespace lockstep
