#include "traverse/search/search.h"

#include <algorithm>
#include <numeric>

#include "base/cat.h"
#include "base/text.h"
#include "traverse/analysis/paths.h"
#include "traverse/analysis/softlocks.h"
#include "traverse/analysis/unused_commands.h"
#include "traverse/report.h"
#include "traverse/search/compression.h"
#include "traverse/search/level_builder.h"

namespace lockstep {
namespace {

// The counts of a level, while their lists grow and in the report, and its command in a witness.
constexpr std::size_t kBytesPerLevel = 32;
constexpr std::size_t kLevelsSetAside = 1 << 16;
constexpr std::size_t kLevelsPlannedAtOnce = 1 << 12;

// Taking a step again from a state this small costs less than keeping its edge.
constexpr std::size_t kLargestCheapState = 16;

class Search {
 public:
  Search(SearchContext& context, Space& space, const SearchOptions& options)
      : context_(context),
        options_(options),
        files_(context.disk, options.checkpoints.folder, space.layout().size()),
        graph_(context, space),
        checkpoints_(graph_, files_, options.checkpoints),
        table_bytes_(context.plan.table_bytes) {}

  absl::StatusOr<SearchResult> run() {
    LOCKSTEP_ASSIGN(result_, checkpoints_.find());
    for (const Caveat& caveat : result_.caveats) context_.control->add(caveat);
    if (result_.finished) return std::move(result_);
    LOCKSTEP_TRY(prepare_graph());
    LOCKSTEP_TRY(open_store());

    const absl::Status grown = note_cut(grow());
    if (!grown.ok() || !result_.cut.empty() || analysis_is_due()) {
      const absl::Status saved = save();
      LOCKSTEP_TRY(grown);
      LOCKSTEP_TRY(saved);
    }
    if (result_.exhausted) LOCKSTEP_TRY(note_cut(audit()));
    if (analysis_is_due()) LOCKSTEP_TRY(note_cut(analyse()));
    if (options_.trace_paths && (!options_.wants_any || has_wanted())) {
      LOCKSTEP_TRY(note_cut(trace_all_paths()));
    }
    for (const std::string& seen : context_.cluster.gather(encode(graph_.space.hidden_state()))) {
      if (!result_.hidden_state) result_.hidden_state = *decode<std::optional<HiddenState>>(seen);
    }
    keep_caveats();
    result_.finished = result_.cut.empty();
    if (!result_.finished) return std::move(result_);
    LOCKSTEP_TRY(checkpoints_.save(result_));
    if (context_.cluster.leads()) AnalysisCheckpoints::remove(options_.checkpoints.folder);
    return std::move(result_);
  }

 private:
  absl::Status note_cut(const absl::Status& status) {
    if (!absl::IsCancelled(status)) return status;
    if (result_.cut.empty() || status.message() == cut::kInterrupted)
      result_.cut = message_of(status);
    if (status.message() == cut::kInterrupted || status.message() == cut::kMaxTime) {
      context_.control->add(cut_short(message_of(status), context_.progress.phase));
    }
    return absl::OkStatus();
  }

  void keep_caveats() {
    context_.share_caveats();
    result_.caveats = context_.control->caveats();
    std::erase_if(result_.caveats,
                  [](const Caveat& caveat) { return caveat.kind == Caveat::Kind::cut_short; });
  }

  void begin_phase(std::string_view phase, Deadline deadline) {
    context_.progress.phase = phase;
    context_.control->set_deadline(deadline);
  }

  absl::Status audit() {
    begin_phase("auditing", context_.time_limit.for_analysis());
    LOCKSTEP_ASSIGN(result_.unused_commands, find_unused_commands(graph_));
    return context_.cluster.agree(context_.cluster.leads() ? graph_.space.audit()
                                                           : absl::OkStatus());
  }

  absl::Status adopt(absl::StatusOr<std::unique_ptr<StateStore>> store) {
    LOCKSTEP_TRY(context_.cluster.agree(store.status()));
    graph_.store = *std::move(store);
    return absl::OkStatus();
  }

  [[nodiscard]] StateStore::Parts parts() {
    return {context_,
            graph_.layout,
            graph_.levels,
            working_files(),
            table_bytes_ - level_bytes_,
            graph_.codec.get()};
  }

  // Compressed records mean nothing to another process, so they cannot serve as its checkpoint.
  StateFiles& working_files() { return scratch_files_ ? *scratch_files_ : files_; }

  absl::Status prepare_graph() {
    using enum Compression;
    Compression wish = options_.compresses ? where_it_pays : never;
    if (const std::optional<bool> saved = checkpoints_.is_compressed())
      wish = *saved ? always : never;
    LOCKSTEP_ASSIGN(const std::size_t taken, choose_compression(graph_, wish, options_.max_depth));
    table_bytes_ -= taken;
    if (graph_.codec) scratch_files_.emplace(context_.disk, "", graph_.layout.size());
    LOCKSTEP_TRY(checkpoints_.restore(result_, working_files()));
    if (options_.softlocks != SearchOptions::Softlocks::skip && graph_.levels.count() == 0 &&
        graph_.raw_layout.size() > kLargestCheapState) {
      graph_.kept = KeptEdges{edge_stores(context_)};
    }
    return absl::OkStatus();
  }

  // A deep search takes memory from the store, and ends when it would take nearly all.
  absl::Status make_room_for_levels() {
    const std::size_t levels = graph_.levels.count();
    if (levels < planned_levels_) return absl::OkStatus();
    planned_levels_ = levels + std::max(kLevelsPlannedAtOnce, levels / 16);
    const std::size_t wanted = (planned_levels_ - kLevelsSetAside) * kBytesPerLevel;
    level_bytes_ = std::min(wanted, table_bytes_ / 8 * 7);
    LOCKSTEP_TRY(context_.cluster.agree(wanted > level_bytes_ ? absl::CancelledError(cut::kMemory)
                                                              : absl::OkStatus()));
    const absl::Status shrunk = context_.cluster.agree(graph_.store->shrink(parts().table_bytes));
    return absl::IsResourceExhausted(shrunk) ? move_to_disk() : shrunk;
  }

  absl::Status open_store() {
    level_bytes_ = std::min(
        table_bytes_ / 8 * 7,
        (std::max(graph_.levels.count(), kLevelsSetAside) - kLevelsSetAside) * kBytesPerLevel);
    const absl::Status opened = adopt(StateStore::in_memory(parts()));
    return absl::IsResourceExhausted(opened) ? move_to_disk() : opened;
  }

  absl::Status move_to_disk() {
    context_.on_note(cat("memory is full: going on from disk, in ", context_.disk.folder));
    if (graph_.store) LOCKSTEP_TRY(context_.cluster.agree(graph_.store->write_out()));
    graph_.store.reset();
    graph_.kept.reset();
    is_on_disk_ = true;
    return adopt(StateStore::on_disk(parts()));
  }

  absl::Status grow() {
    const SearchContext::Clock::time_point began = SearchContext::Clock::now();
    const std::uint64_t resumed = std::accumulate(result_.states_by_depth.begin(),
                                                  result_.states_by_depth.end(), std::uint64_t{0});
    begin_phase("searching", context_.time_limit.for_search());
    context_.progress.states = resumed;
    std::optional<ShardExchange> exchange;
    while (!result_.exhausted && !has_wanted()) {
      const std::size_t levels = graph_.levels.count();
      if (levels > 0) LOCKSTEP_TRY(check_limits());
      LOCKSTEP_TRY(make_room_for_levels());
      const std::size_t source_size = graph_.kept ? StateNumber::kSize : 0;
      if (!exchange || exchange->message_size() != graph_.layout.size() + source_size) {
        exchange.reset();
        LOCKSTEP_ASSIGN(exchange, graph_.exchange({graph_.layout.size()}, source_size));
      }
      const absl::Status built = build_level(graph_, *exchange, result_);
      if (absl::IsResourceExhausted(built)) {
        exchange.reset();
        LOCKSTEP_TRY(move_to_disk());
        continue;
      }
      LOCKSTEP_TRY(built);
      if (graph_.levels.count() > levels)
        context_.progress.states += result_.states_by_depth.back();
      const std::chrono::duration<double> spent = SearchContext::Clock::now() - began;
      context_.progress.states_per_second = static_cast<std::uint64_t>(
          static_cast<double>(context_.progress.states - resumed) / (spent.count() + 1e-6));
      if (!options_.checkpoints.folder.empty()) keep_caveats();
      LOCKSTEP_TRY(checkpoints_.save_if_due(result_));
    }
    return absl::OkStatus();
  }

  [[nodiscard]] bool has_wanted() const {
    if (!options_.wanted || graph_.levels.count() == 0) return false;
    const auto is_seen = [this](std::uint32_t mark) { return result_.first.contains(mark); };
    return options_.wants_any ? std::ranges::any_of(*options_.wanted, is_seen)
                              : std::ranges::all_of(*options_.wanted, is_seen);
  }

  [[nodiscard]] absl::Status check_limits() const {
    if (options_.max_depth && graph_.levels.count() > *options_.max_depth) {
      return absl::CancelledError(cut::kMaxDepth);
    }
    if (context_.progress.states >= options_.max_states.value_or(UINT64_MAX) ||
        result_.transitions >= options_.max_transitions.value_or(UINT64_MAX)) {
      return absl::CancelledError(cut::kMaxStates);
    }
    return absl::OkStatus();
  }

  // What an external runtime has shown of an unfinished level is kept too.
  absl::Status save() {
    if (!graph_.store) return absl::OkStatus();
    LOCKSTEP_TRY(graph_.share_updates());
    keep_caveats();
    return checkpoints_.save(result_);
  }

  [[nodiscard]] bool analysis_is_due() const {
    using enum SearchOptions::Softlocks;
    return options_.softlocks == analyse ||
           (options_.softlocks == if_it_ends &&
            (result_.first.contains(kWinMark) || result_.saw_loss));
  }

  absl::Status analyse() {
    begin_phase("finding softlocks", context_.time_limit.for_analysis());
    // A search that was stopped will go on, and this analysis will then be of no use.
    const CheckpointOptions none;
    const bool was_stopped =
        !result_.exhausted && (result_.cut == cut::kInterrupted || result_.cut == cut::kMaxTime);
    AnalysisCheckpoints checkpoints(graph_, was_stopped ? none : options_.checkpoints,
                                    checkpoints_.stamp());
    LOCKSTEP_ASSIGN(const std::size_t outcome_bytes, make_room_for_outcomes());
    LOCKSTEP_ASSIGN(result_.traps, find_traps(graph_, result_, outcome_bytes, checkpoints));
    return absl::OkStatus();
  }

  // A store on disk can do with little memory, and outcomes are slow on disk.
  absl::StatusOr<std::size_t> make_room_for_outcomes() {
    const ShardSizes& sizes = graph_.levels.sizes();
    const std::size_t wanted =
        std::accumulate(sizes.begin(), sizes.end(), std::size_t{64} * kShards);
    const std::size_t planned = context_.plan.array_bytes;
    const std::size_t table = parts().table_bytes;
    const bool takes = is_on_disk_ && wanted > planned && wanted - planned <= table / 8 * 7;
    LOCKSTEP_TRY(context_.cluster.agree(takes ? graph_.store->shrink(table - (wanted - planned))
                                              : absl::OkStatus()));
    return takes ? wanted : planned;
  }

  absl::Status trace_all_paths() {
    begin_phase("tracing witnesses", context_.time_limit.for_tracing());
    std::vector<NearestState*> nearest_states;
    nearest_states.reserve(result_.first.size());
    for (auto& [mark, nearest] : result_.first) nearest_states.push_back(&nearest);
    if (result_.traps) {
      nearest_states.push_back(&result_.traps->nearest_softlock);
      nearest_states.push_back(&result_.traps->nearest_stuck);
      for (auto& [command, tally] : result_.traps->crossings)
        nearest_states.push_back(&tally.source);
    }
    std::erase_if(nearest_states, [](const NearestState* nearest) { return !nearest->seen(); });
    return trace_paths(graph_, result_, nearest_states);
  }

  SearchContext& context_;
  const SearchOptions& options_;
  StateFiles files_;
  std::optional<StateFiles> scratch_files_;
  StateGraph graph_;
  Checkpoints checkpoints_;
  SearchResult result_;
  bool is_on_disk_ = false;
  std::size_t table_bytes_;
  std::size_t level_bytes_ = 0;  // Of those, what the store has given up.
  std::size_t planned_levels_ = kLevelsSetAside;
};

}  // namespace

absl::StatusOr<SearchResult> search(SearchContext& context, Space& space,
                                    const SearchOptions& options) {
  return Search(context, space, options).run();
}

}  // namespace lockstep
