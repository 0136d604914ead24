#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "traverse/cluster/shard_exchange.h"
#include "traverse/search/context.h"
#include "traverse/search/kept_edges.h"
#include "traverse/search/levels.h"
#include "traverse/space/space.h"
#include "traverse/store/state_store.h"

namespace lockstep {

/// The states found so far, level by level. No parent is stored, and edges only in `kept`: a pass
/// that needs them walks a level and expands it again. Records are in their stored form.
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
  /// Successors of a batch's states. Their `records` are raw.
  struct Found : Space::Successors {
    /// Its parent's index in the batch.
    [[nodiscard]] std::uint32_t origin_of(std::size_t at) const { return origins[parents[at]]; }
    [[nodiscard]] unsigned shard_of(std::size_t at, const RecordLayout& stored_layout) const {
      return shards != nullptr ? shards[at]
                               : stored_layout.shard_of(stored + at * stored_layout.size());
    }

    const std::uint32_t* origins = nullptr;
    const std::uint8_t* stored = nullptr;  ///< Padded. A lost state need not be there.
    const std::uint8_t* shards = nullptr;
  };
  using Take = std::function<void(const Found&)>;
  enum class Form : std::uint8_t { raw, stored };

  StateGraph(SearchContext& search_context, Space& game);

  /// Collective. Visits this rank's states of a level in parallel, in rising order of shard. If
  /// the visits post messages, those are delivered and given to `consume`, also collective: often
  /// in memory, and once on disk.
  absl::Status walk(std::size_t depth, const Visit& visit, ShardExchange* exchange = nullptr,
                    const std::function<absl::Status()>& consume = {});

  /// Expands the batch's states that `keep` accepts, which must be running; all if it is empty.
  absl::Status expand(const Batch& batch, const Keep& keep, const Take& take,
                      Form needed = Form::stored);
  /// A Keep for the running states. The batch must outlive it.
  [[nodiscard]] Keep running_in(const Batch& batch, bool level_has_wins) const;

  /// Of one raw, padded record.
  absl::StatusOr<Found> as_found(const Space::Successors& one);

  [[nodiscard]] const std::uint8_t* record_in(const Batch& batch, std::size_t index) const {
    return batch.records + index * layout.size();
  }
  /// What the space takes, valid until the worker's next call.
  [[nodiscard]] const std::uint8_t* raw(unsigned worker, const std::uint8_t* stored) const {
    return codec ? codec->coder(worker).unfold(stored) : stored;
  }
  [[nodiscard]] std::string_view raw_text(unsigned worker, const std::uint8_t* stored) const {
    return as_text(raw(worker, stored), raw_layout.size());
  }
  /// Collective. For messages of stored keys or records with these sizes, and then `rest` bytes.
  absl::StatusOr<ShardExchange> exchange(std::vector<std::size_t> state_sizes, std::size_t rest);

  /// Collective. Passes the space's updates to the other ranks and to the journal.
  absl::Status share_updates();

  SearchContext& context;
  Space& space;
  const RecordLayout raw_layout;
  RecordLayout layout;
  std::unique_ptr<StateCodec> codec;  ///< Null if records are stored raw.
  std::optional<KeptEdges> kept;
  Levels levels;
  std::unique_ptr<StateStore> store;
  std::function<absl::Status(std::string_view updates)> journal;

 private:
  class Turns;
  struct alignas(64) WorkerRoom {
    std::vector<std::uint8_t> read;
    std::vector<std::uint8_t> kept;
    std::vector<std::uint32_t> origins;
    std::vector<std::uint8_t> stored;
    std::vector<std::uint8_t> shards;
  };

  absl::Status run_round(Turns& turns, const Visit& visit, ShardExchange* early_exchange);

  absl::Status expand_compressed(const Batch& batch, const Keep& keep, const Take& take,
                                 Form needed);
  absl::Status fold(unsigned worker, Found& found);
  absl::Status codec_status();

  std::vector<WorkerRoom> rooms_;
  std::vector<std::uint32_t> counting_;  // 0, 1, 2 and so on.
};

}  // namespace lockstep
