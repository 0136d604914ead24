#include "replay/probes/hidden_state.h"

#include <algorithm>
#include <unordered_map>

#include "base/cat.h"
#include "base/text.h"
#include "canonical/pointer_set.h"
#include "replay/judge/comparison.h"

namespace lockstep {
namespace {

constexpr std::size_t kShortRunSteps = 12;
constexpr std::size_t kStepsFromAPair = 64;
constexpr std::size_t kVisitsKept = 8;

// A reset may take an emulator a good part of a second, so their number follows --steps.
std::size_t resets_allowed(std::uint64_t steps) { return steps / 32 + 1; }

struct Visit {
  [[nodiscard]] const Reply& state() const { return run->state_at(position); }
  [[nodiscard]] const Command& next() const { return run->commands[position]; }

  const ReferenceRun* run;
  std::size_t position;
};

// The shallow visit is the one that is played again, with the other's commands after it.
struct VisitPair {
  Visit shallow;
  Visit deep;
};

class RepeatedStates {
 public:
  RepeatedStates(PointerSet unkeyed, Leeway leeway)
      : unkeyed_(std::move(unkeyed)), leeway_(leeway) {}

  [[nodiscard]] std::uint64_t compared() const { return compared_; }

  /// Notes the run's visits. Where two were followed by the same command, it compares at once.
  std::optional<Finding> add(const ReferenceRun& run) {
    for (Visit visit{&run, 0}; visit.position < run.size(); ++visit.position) {
      if (!run.replies[visit.position].ok() || !is_comparable(visit.state())) continue;
      std::vector<Visit>& earlier = visits_[identity(visit.state())];
      for (const Visit& other : earlier) {
        if (!are_apart(other, visit)) continue;
        const bool other_first = other.position <= visit.position;
        pairs_.push_back({other_first ? other : visit, other_first ? visit : other});
        if (other.next() != visit.next()) continue;
        ++compared_;
        auto fields = differences(other.run->replies[other.position + 1], other.state().tick,
                                  run.replies[visit.position + 1], visit.state().tick);
        if (fields.empty()) continue;
        return run.finding(visit.position + 1, fault(visit, other), std::move(fields));
      }
      if (earlier.size() < kVisitsKept) earlier.push_back(visit);
    }
    return std::nullopt;
  }

  /// Plays some pairs again, evenly spread, with about twice `steps` spent on getting to them.
  Probed replay_pairs(Cursor& cursor, std::uint64_t steps) {
    std::uint64_t budget = 2 * steps;
    std::ranges::stable_sort(pairs_, {},
                             [](const VisitPair& pair) { return pair.shallow.position; });
    for (std::size_t at = 0; at < pairs_.size(); at += pairs_.size() / resets_allowed(steps) + 1) {
      if (pairs_[at].shallow.position > budget) break;
      budget -= pairs_[at].shallow.position;
      LOCKSTEP_PROBE(replay_pair(cursor, pairs_[at].shallow, pairs_[at].deep));
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_comparable(const Reply& reply) const {
    return !reply.ok() || (unkeyed_.empty() ? reply.hash.has_value() : !reply.values.empty());
  }

  [[nodiscard]] std::string identity(const Reply& state) const {
    if (leeway_ != Leeway::unkeyed) {
      return cat(state.hash->hex(), leeway_ == Leeway::nothing ? state.tick : 0);
    }
    Sha256 keyed;
    for_each_field(state.values, [&](std::string_view pointer, std::string_view json) {
      if (!unkeyed_.covers(pointer)) keyed.update(cat(pointer, "\n", json, "\n"));
    });
    return keyed.finish().hex();
  }

  [[nodiscard]] bool are_apart(const Visit& a, const Visit& b) const {
    if (leeway_ == Leeway::unkeyed) return a.state().hash != b.state().hash;
    if (leeway_ == Leeway::tick) return a.state().tick != b.state().tick;
    return !std::ranges::equal(std::span(a.run->commands).first(a.position),
                               std::span(b.run->commands).first(b.position));
  }

  // Ticks count from each visit. Events may well mention the tick or a score, but an invariant that
  // reads either is one that a search would miss.
  [[nodiscard]] std::vector<FieldDifference> differences(Reply expected, Tick expected_start,
                                                         Reply actual, Tick actual_start) const {
    if (!is_comparable(expected) || !is_comparable(actual)) return {};
    expected.tick = expected.ok() ? expected.tick - expected_start + actual_start : actual.tick;
    for (Reply* reply : {&expected, &actual}) {
      reply->events.clear();
      if (!unkeyed_.empty()) reply->hash.reset();
    }
    std::vector<FieldDifference> fields =
        difference_of_repeat(expected, actual).value_or(Divergence()).fields;
    std::erase_if(fields,
                  [&](const FieldDifference& field) { return unkeyed_.covers(field.path); });
    return fields;
  }

  [[nodiscard]] std::string fault(const Visit& visit, const Visit& other) const {
    const Reply& here = visit.state();
    const Reply& there = other.state();
    const std::string state = cat("the state after step ", visit.position);
    if (leeway_ == Leeway::nothing) {
      return cat(state, " has another future when other commands reach it: ",
                 "the hash leaves out state that matters");
    }
    if (leeway_ == Leeway::tick) {
      return cat(state, " has another future at tick ", here.tick, " than at tick ", there.tick,
                 ": the rules depend on the tick, or on state that the hash leaves out");
    }
    std::vector<std::string> paths;
    for (const FieldDifference& field : diff_fields(there.values, here.values)) {
      paths.push_back(printable(field.path));
    }
    return cat(state, " has another future with another ", excerpt(join(paths, ", "), 200),
               ": the rules depend on an unkeyed field",
               here.tick == there.tick ? "" : ", on the tick",
               ", or on state that the hash leaves out");
  }

  Probed replay_pair(Cursor& cursor, const Visit& shallow, const Visit& deep) {
    LOCKSTEP_PROBE(follow_from_reset(cursor, *shallow.run, shallow.position,
                                     "a run differs when it is played again"));
    ++compared_;
    Finding found = shallow.run->finding(shallow.position, fault(shallow, deep));
    const std::size_t end = std::min(deep.run->size(), deep.position + kStepsFromAPair);
    for (std::size_t position = deep.position; position < end; ++position) {
      found.commands.push_back(deep.run->commands[position]);
      LOCKSTEP_TRY(cursor.step(found.commands.back()));
      found.divergence.tick = cursor.state().tick;
      found.divergence.fields = differences(deep.run->replies[position + 1], deep.state().tick,
                                            cursor.reply(), shallow.state().tick);
      if (!found.divergence.fields.empty()) return found;
    }
    return std::nullopt;
  }

  PointerSet unkeyed_;
  Leeway leeway_;
  std::unordered_map<std::string, std::vector<Visit>> visits_;
  std::vector<VisitPair> pairs_;
  std::uint64_t compared_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<ReferenceRun>> play_short_runs(const Runtime& runtime,
                                                          const Start& start,
                                                          std::span<const Command> alphabet,
                                                          std::uint64_t steps) {
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime, {start}));
  std::vector<ReferenceRun> runs;
  while (runs.size() < resets_allowed(steps)) {
    LOCKSTEP_ASSIGN(std::vector<ReferenceRun> played,
                    play_reference_runs(cursor, alphabet, kShortRunSteps, runs.size() + 1));
    std::ranges::move(played, std::back_inserter(runs));
  }
  LOCKSTEP_TRY(cursor.close());
  return runs;
}

Probed probe_hidden_state(const Runtime& runtime, ReferenceRuns runs, const PointerSet& unkeyed,
                          Leeway leeway, std::uint64_t steps, std::uint64_t& compared) {
  RepeatedStates states(unkeyed, leeway);
  for (const ReferenceRun& run : runs) LOCKSTEP_PROBE(states.add(run));
  Probed found = probe_each_run(
      runtime, runs.first(1), false,
      [&](Cursor& cursor, const ReferenceRun&) { return states.replay_pairs(cursor, steps); });
  compared = states.compared();
  return found;
}

}  // namespace lockstep
