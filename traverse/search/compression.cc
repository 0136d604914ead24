#include "traverse/search/compression.h"

#include <random>

namespace lockstep {
namespace {

constexpr std::size_t kLeastCompressedSize = 96;
// A word that changes costs up to a node, which is three times its size.
constexpr std::uint64_t kLeastWordsPerChange = 4;

constexpr std::uint64_t kSampleWalkSteps = 192;
constexpr std::uint64_t kMostSampleSteps = 2048;
constexpr std::uint64_t kMostSampledBytes = std::uint64_t{64} << 20;
constexpr std::chrono::seconds kMostSampleTime{1};

// One successor at random; none if there is none, or if it ends the game.
absl::StatusOr<std::string> random_successor(Space& space, const std::string& parent,
                                             std::uint64_t choice, std::uint64_t& bytes_seen) {
  const std::size_t size = space.layout().size();
  std::string chosen;
  for (std::size_t parents_done = 0, calls = 1; parents_done == 0; ++calls) {
    LOCKSTEP_ASSIGN(const Space::Successors some, space.expand(0, as_bytes(parent), 1));
    parents_done = some.parents_done;
    bytes_seen += (some.count + 1) * size;
    if (some.count == 0 || (choice >> 32) % calls != 0) continue;
    chosen = as_text(some.records + choice % some.count * size, size + kRecordPadding);
  }
  if (!chosen.empty() && space.inspect(0, as_bytes(chosen)).status != GameStatus::running)
    chosen.clear();
  return chosen;
}

absl::Status sample_changes(StateGraph& graph, std::uint64_t walk_steps, WordChanges& changes) {
  const Space::Entry& entry = graph.space.entry();
  if (entry.status != GameStatus::running || walk_steps == 0) return absl::OkStatus();
  const auto end = SearchContext::Clock::now() + kMostSampleTime;
  std::mt19937_64 random;
  std::string state;
  for (std::uint64_t step = 0, bytes_seen = 0, choice = 0;
       step < kMostSampleSteps && bytes_seen < kMostSampledBytes &&
       SearchContext::Clock::now() < end;
       ++step) {
    if (state.empty() || step % walk_steps == 0)
      state = entry.record + std::string(kRecordPadding, '\0');
    if (random() % 4 == 0) choice = random();
    LOCKSTEP_ASSIGN(std::string next, random_successor(graph.space, state, choice, bytes_seen));
    if (!next.empty()) changes.add(as_bytes(state), as_bytes(next));
    state = std::move(next);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::size_t> choose_compression(StateGraph& graph, Compression wish,
                                               std::optional<std::uint64_t> max_depth) {
  SearchContext& context = graph.context;
  const RecordLayout& raw = graph.raw_layout;
  const bool must = wish == Compression::always;
  if (wish == Compression::never || (!must && raw.size() < kLeastCompressedSize)) return 0;
  const std::size_t fixed = StateCodec::fixed_bytes(raw, context.pool.workers());
  const std::size_t share = context.plan.table_bytes / 100 * 55;
  LOCKSTEP_ASSIGN(const bool is_too_large,
                  context.cluster.any(absl::OkStatus(), fixed > share && fixed > (1 << 16)));
  if (is_too_large && must)
    return bad_input("--memory is too low for the compressed states of this checkpoint");
  if (is_too_large) return 0;

  WordChanges changes(raw);
  const absl::Status sampled =
      sample_changes(graph, std::min(max_depth.value_or(UINT64_MAX), kSampleWalkSteps), changes);
  const bool changes_all_over =
      changes.total * kLeastWordsPerChange > changes.steps * (raw.size() / 4);
  LOCKSTEP_ASSIGN(const bool would_not_pay, context.cluster.any(sampled, changes_all_over));
  if (would_not_pay && !must) return 0;

  graph.codec = std::make_unique<StateCodec>(changes, context.disk, share - std::min(share, fixed),
                                             context.pool.workers());
  graph.layout = graph.codec->stored_layout();
  LOCKSTEP_TRY(context.cluster.agree(graph.codec->open(graph.space.entry().record)));
  return share;
}

}  // namespace lockstep
