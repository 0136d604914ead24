#include "traverse/analysis/paths.h"

#include <algorithm>
#include <bitset>
#include <compare>

namespace lockstep {
namespace {

// Of several parents, the least is taken. `shard` is the one that the parent has uncompressed, so
// that compression changes no witness.
struct ParentLink {
  std::uint32_t shard = kShards;
  std::string record;
  std::uint32_t choice = 0;

  auto operator<=>(const ParentLink&) const = default;
  void fields(auto& archive) { archive(shard, record, choice); }
};

struct ParentLinks {
  std::map<std::string, ParentLink> by_child;

  void merge(const ParentLinks& other) {
    for (const auto& [child, link] : other.by_child)
      by_child[child] = std::min(by_child[child], link);
  }
  void fields(auto& archive) { archive(by_child); }
};

// Finds the parents of some states in the level above them. A child must match in every byte, not
// only by key, so that a path through a coarse search is one that can really be played.
class ParentFinder {
 public:
  explicit ParentFinder(StateGraph& graph) : graph_(graph) {}

  void want(const std::string& child) {
    links_.by_child[child];
    filter_.set(filter_bit(as_bytes(child + std::string(kRecordPadding, '\0'))));
  }

  absl::StatusOr<ParentLinks> search(std::size_t depth, bool level_has_wins) {
    LOCKSTEP_TRY(graph_.walk(depth, [&](const StateGraph::Batch& batch) {
      if (!graph_.codec && batch.slice.shard > last_useful_shard_) return absl::OkStatus();
      return graph_.expand(
          batch, candidates_in(batch, level_has_wins),
          [&](const StateGraph::Found& found) { sift(batch, found); }, StateGraph::Form::raw);
    }));
    return graph_.context.merged(std::move(links_));
  }

 private:
  static constexpr std::size_t kFilterBits = 1 << 16;

  [[nodiscard]] std::size_t filter_bit(const std::uint8_t* record) const {
    return graph_.raw_layout.hash(record) % kFilterBits;
  }

  [[nodiscard]] StateGraph::Keep candidates_in(const StateGraph::Batch& batch,
                                               bool level_has_wins) const {
    StateGraph::Keep is_running = graph_.running_in(batch, level_has_wins);
    if (!graph_.codec || last_useful_shard_ == kShards) return is_running;
    return [this, &batch, is_running](std::uint32_t index) {
      const std::uint8_t* const state = graph_.raw(batch.worker, graph_.record_in(batch, index));
      return graph_.raw_layout.shard_of(state) <= last_useful_shard_ &&
             (!is_running || is_running(index));
    };
  }

  void sift(const StateGraph::Batch& batch, const StateGraph::Found& successors) {
    const std::size_t size = graph_.raw_layout.size();
    for (std::size_t at = 0; at < successors.count; ++at) {
      const std::uint8_t* const child = successors.records + at * size;
      if (!filter_[filter_bit(child)]) continue;
      const auto wanted = links_.by_child.find(std::string(as_text(child, size)));
      if (wanted == links_.by_child.end()) continue;
      const std::string_view parent =
          graph_.raw_text(batch.worker, graph_.record_in(batch, successors.origin_of(at)));
      offer(wanted->second, {graph_.raw_layout.shard_of(as_bytes(parent)), std::string(parent),
                             successors.choices[at]});
    }
  }

  void offer(ParentLink& best, const ParentLink& link) {
    const std::lock_guard lock(mutex_);
    if (link >= best) return;
    best = link;
    std::uint32_t last = 0;
    for (const auto& [child, other] : links_.by_child) last = std::max(last, other.shard);
    last_useful_shard_ = last;
  }

  StateGraph& graph_;
  ParentLinks links_;
  std::bitset<kFilterBits> filter_;
  std::mutex mutex_;
  std::atomic<std::uint32_t> last_useful_shard_ = kShards;
};

// A path that grows from its end towards the entry.
struct PartialPath {
  NearestState* nearest;
  std::string head;
  CommandPath reversed;
};

absl::Status step_back(StateGraph& graph, const SearchResult& result, std::size_t depth,
                       std::span<PartialPath> paths) {
  ParentFinder finder(graph);
  for (const PartialPath& partial : paths) {
    if (partial.nearest->depth >= depth) finder.want(partial.head);
  }
  LOCKSTEP_ASSIGN(const ParentLinks links,
                  finder.search(depth - 1, result.wins_by_depth[depth - 1] > 0));
  for (PartialPath& partial : paths) {
    if (partial.nearest->depth < depth) continue;
    const ParentLink& link = links.by_child.at(partial.head);
    if (link.shard == kShards) return unsteady_game();
    partial.reversed.push_back(
        graph.space.command_for(graph.space.action_of(0, as_bytes(link.record), link.choice)));
    partial.head = link.record;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status trace_paths(StateGraph& graph, const SearchResult& result,
                         std::span<NearestState* const> nearest_states) {
  std::vector<PartialPath> paths;
  std::size_t deepest = 0;
  for (NearestState* const nearest : nearest_states) {
    paths.push_back({nearest, nearest->record, {}});
    deepest = std::max<std::size_t>(deepest, nearest->depth);
  }
  for (std::size_t depth = deepest; depth > 0; --depth) {
    LOCKSTEP_TRY(step_back(graph, result, depth, paths));
  }
  for (PartialPath& partial : paths) {
    CommandPath path = std::exchange(partial.reversed, {}).reversed();
    const absl::StatusOr<bool> real = graph.space.confirm(path, partial.nearest->record);
    LOCKSTEP_ASSIGN(const bool doubted,
                    graph.context.cluster.any(real.status(), !real.value_or(true)));
    if (!doubted) partial.nearest->path = std::move(path);
  }
  return graph.share_updates();
}

}  // namespace lockstep
