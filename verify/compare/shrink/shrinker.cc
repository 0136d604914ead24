#include "verify/compare/shrink/shrinker.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/cat.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "verify/compare/novelty.h"
#include "verify/compare/random.h"
#include "verify/compare/shrink/simpler_arguments.h"

namespace lockstep::compare {
namespace {

// An edit this close to the end is cheap to test, even outside the last region.
constexpr std::uint64_t kCheapSteps = 64;
// The steps that a slow oracle may spend on holds and arguments.
constexpr std::uint64_t kSimplifyingSteps = 3000;

// A candidate: `count` moves from `at` are replaced by `replacement`, if that has a command.
struct Edit {
  std::size_t at = 0;
  std::size_t count = 1;
  Move replacement;
};

// What the model alone says about a path.
struct Preview {
  std::optional<Digest> state_before_end;
  std::uint64_t last_region = 0;     // In which the last step begins.
  std::size_t last_region_from = 0;  // The move during which it was entered.
  std::set<std::uint64_t> regions;
  std::vector<std::uint64_t> entries;  // The steps taken before each region began.
};

std::uint64_t shared_steps(PathView a, PathView b) {
  const auto end = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first;
  return steps_in({a.begin(), end});
}

std::uint64_t hash_of_path(PathView path) {
  std::uint64_t hash = 0;
  for (const Move& move : path) {
    hash = mixed(mixed(hash, reinterpret_cast<std::uintptr_t>(move.command)), move.hold);
  }
  return hash;
}

// The oracle is slow, so most edits are first previewed on the model, and tested only if they are
// near the end and still get to the last region. Removals of one move are all tested in the end.
class Shrinker {
 public:
  Shrinker(const Context& context, std::vector<RuntimePair>& pairs, bool with_holds)
      : context_(context),
        pairs_(pairs),
        with_holds_(with_holds),
        deadline_(context.control, deadline_in(context.options.shrink_time)) {}

  absl::StatusOr<Shrunk> run(Counterexample counterexample) {
    const absl::Status status = shrink_from(std::move(counterexample));
    if (!absl::IsCancelled(status)) LOCKSTEP_TRY(status);
    return std::move(shrunk_);
  }

 private:
  absl::Status shrink_from(Counterexample counterexample) {
    LOCKSTEP_TRY(adopt(std::move(counterexample)));
    LOCKSTEP_TRY(transplant());
    std::size_t quiet_passes = 0;
    for (bool exhaustive = false; quiet_passes < 2 && !deadline_.passed();) {
      const Path before = path();
      LOCKSTEP_TRY(exhaustive ? remove_each_move() : try_promising_edits());
      quiet_passes = path() == before ? quiet_passes + 1 : 0;
      exhaustive = !exhaustive && quiet_passes > 0;
    }
    shrunk_.minimal = path().empty() || (quiet_passes == 2 && !deadline_.passed());
    return absl::OkStatus();
  }

  [[nodiscard]] const Path& path() const { return shrunk_.counterexample.path; }

  absl::Status adopt(Counterexample counterexample) {
    counterexample.path = context_.pool.regrouped(counterexample.path, with_holds_);
    shrunk_.counterexample = std::move(counterexample);
    LOCKSTEP_ASSIGN(preview_, preview(path()));
    context_.say(cat("shrinking: ", counted(path().size(), "command"), " left"));
    return absl::OkStatus();
  }

  // Only a compiled model is quick enough. For any other, every edit looks promising.
  absl::StatusOr<Preview> preview(PathView moves) {
    Preview seen;
    if (!context_.model.traits().in_process) return seen;
    PathCursor& model = pairs_.front().model();
    LOCKSTEP_TRY(model.go_to({}));
    std::uint64_t steps = 0;
    for (std::size_t at = 0; at < moves.size(); ++at) {
      for (std::uint32_t held = 0; held < moves[at].hold; ++held, ++steps) {
        const std::uint64_t region = region_of(model.state());
        if (region != seen.last_region) {
          seen.regions.insert(seen.last_region = region);
          seen.last_region_from = at;
          seen.entries.push_back(steps);
        }
        seen.state_before_end = model.state().hash;
        LOCKSTEP_TRY(model.step(moves[at].command));
      }
    }
    return seen;
  }

  [[nodiscard]] Path edited(const Edit& edit) const {
    const PathView moves = path();
    Path result(moves.begin(), moves.begin() + static_cast<std::ptrdiff_t>(edit.at));
    if (edit.replacement.command != nullptr) result.push_back(edit.replacement);
    const PathView rest = moves.subspan(std::min(edit.at + edit.count, moves.size()));
    result.insert(result.end(), rest.begin(), rest.end());
    return result;
  }

  absl::StatusOr<bool> is_promising(const Edit& edit, const Path& candidate) {
    if (!context_.model.traits().in_process) return true;
    LOCKSTEP_ASSIGN(const Preview seen, preview(candidate));
    if (!seen.regions.contains(preview_.last_region)) return false;
    if (edit.at + edit.count > preview_.last_region_from) return true;
    if (steps_in(PathView(candidate).subspan(edit.at)) <= kCheapSteps) return true;
    // Far from the end, only a removal is worth the oracle's time, and only a sure one.
    return edit.replacement.command == nullptr &&
           seen.state_before_end == preview_.state_before_end;
  }

  // Adopts the first of the edits that still diverges, and returns its index.
  absl::StatusOr<std::optional<std::size_t>> try_edits(std::span<const Edit> edits, bool all) {
    for (std::size_t next = 0; next < edits.size() && !deadline_.passed();) {
      std::vector<std::size_t> indices;
      std::vector<Path> batch;
      for (; next < edits.size() && batch.size() < pairs_.size() && !deadline_.passed(); ++next) {
        Path candidate = edited(edits[next]);
        if (agreeing_.contains(hash_of_path(candidate))) continue;
        LOCKSTEP_ASSIGN(const bool promising, all ? true : is_promising(edits[next], candidate));
        if (!promising) continue;
        indices.push_back(next);
        batch.push_back(std::move(candidate));
      }
      LOCKSTEP_ASSIGN(const std::optional<std::size_t> adopted, test(batch));
      if (adopted) return indices[*adopted];
    }
    return std::nullopt;
  }

  absl::StatusOr<std::optional<std::size_t>> test(const std::vector<Path>& batch) {
    std::vector<absl::StatusOr<std::optional<Counterexample>>> results(batch.size());
    const auto in_time = [this](std::uint64_t, const Command&) { return !deadline_.passed(); };
    for_each_in_parallel(batch.size(), static_cast<unsigned>(pairs_.size()), [&](std::size_t at) {
      results[at] = pairs_[at].play(batch[at], UINT64_MAX, in_time);
    });
    for (const auto& result : results) LOCKSTEP_TRY(result.status());
    for (std::size_t at = 0; at < batch.size(); ++at) {
      ++shrunk_.tests;
      tested_steps_ += steps_in(batch[at]) - shared_steps(batch[at], path());
      if (results[at]->has_value() && !(*results[at])->alternative) {
        LOCKSTEP_TRY(adopt(**std::move(results[at])));
        return at;
      }
      agreeing_.insert(hash_of_path(batch[at]));
    }
    return std::nullopt;
  }

  // What goes wrong in a late region may go wrong in an early one, which saves the most by far.
  absl::Status transplant() {
    const std::vector<std::uint64_t> entries = preview_.entries;
    if (entries.size() < 2) return absl::OkStatus();
    const Path steps = context_.pool.regrouped(path(), false);
    const PathView ending = PathView(steps).subspan(entries.back());
    std::vector<Path> batch;
    for (std::size_t region = 0; region + 1 < entries.size() && !deadline_.passed(); ++region) {
      Path& candidate = batch.emplace_back();
      append_steps(candidate, path(), entries[region]);
      const Path regrouped = context_.pool.regrouped(ending, with_holds_);
      candidate.insert(candidate.end(), regrouped.begin(), regrouped.end());
      if (batch.size() < pairs_.size() && region + 2 < entries.size()) continue;
      LOCKSTEP_ASSIGN(const auto adopted, test(std::exchange(batch, {})));
      if (adopted) break;
    }
    return absl::OkStatus();
  }

  absl::Status remove_chunks(std::size_t chunk, bool all) {
    for (std::size_t from = 0; from < path().size();) {
      std::vector<Edit> edits;
      for (std::size_t at = from; at < path().size(); at += chunk) edits.push_back({at, chunk});
      LOCKSTEP_ASSIGN(const std::optional<std::size_t> adopted, try_edits(edits, all));
      if (!adopted) break;
      from = edits[*adopted].at;
    }
    return absl::OkStatus();
  }

  absl::Status remove_each_move() { return remove_chunks(1, true); }

  std::vector<Edit> simplifications(std::size_t at) {
    const Move move = path()[at];
    std::vector<Edit> edits;
    for (const std::uint32_t hold : std::set<std::uint32_t>{1, move.hold / 2, move.hold - 1}) {
      if (hold > 0 && hold < move.hold) edits.push_back({at, 1, {move.command, hold}});
    }
    if (at + 1 < path().size() && with_holds_ && context_.pool.can_hold(*move.command)) {
      const Move after = path()[at + 1];
      if (after.command != move.command && move.hold + after.hold <= kCheapSteps) {
        edits.push_back({at, 2, {move.command, move.hold + after.hold}});
      }
    }
    for (const Command& simpler : simpler_commands(*move.command)) {
      edits.push_back({at, 1, {context_.pool.move_for(simpler).command, move.hold}});
    }
    return edits;
  }

  absl::Status try_promising_edits() {
    for (std::size_t chunk = path().size() / 2; chunk > 0; chunk /= 2) {
      LOCKSTEP_TRY(remove_chunks(chunk, false));
    }
    return simplify();
  }

  // From the end, where a test is cheapest, for as long as the allowance lasts.
  absl::Status simplify() {
    const bool is_limited = !context_.oracle.traits().in_process;
    for (std::size_t left = path().size(); left > 0 && !deadline_.passed();) {
      if (is_limited && simplifying_steps_ > kSimplifyingSteps) break;
      const std::uint64_t before = tested_steps_;
      LOCKSTEP_ASSIGN(const auto adopted, try_edits(simplifications(left - 1), false));
      simplifying_steps_ += tested_steps_ - before;
      left = adopted ? std::min(left, path().size()) : left - 1;
    }
    return absl::OkStatus();
  }

  const Context& context_;
  std::vector<RuntimePair>& pairs_;
  bool with_holds_;
  TimeBudget deadline_;
  Shrunk shrunk_;
  Preview preview_;
  std::uint64_t tested_steps_ = 0;  // Past what each candidate shares with the path.
  std::uint64_t simplifying_steps_ = 0;
  std::set<std::uint64_t> agreeing_;  // The candidates on which the sides were seen to agree.
};

}  // namespace

absl::StatusOr<Shrunk> shrink(const Context& context, std::vector<RuntimePair>& pairs,
                              Counterexample counterexample, bool with_holds) {
  return Shrinker(context, pairs, with_holds).run(std::move(counterexample));
}

}  // namespace lockstep::compare
