#include "replay/probes/reference_run.h"

#include "base/cat.h"
#include "base/text.h"
#include "replay/judge/comparison.h"

namespace lockstep {
namespace {

constexpr std::size_t kMaxReferenceRuns = 32;
constexpr std::size_t kReferenceValueBytes = std::size_t{256} << 20;

absl::StatusOr<ReferenceRun> play_within_budget(Cursor& cursor, const CommandSource& next,
                                                std::uint64_t steps, std::size_t& value_bytes) {
  ReferenceRun run{.start = cursor.session().start()};
  while (true) {
    Reply& kept = run.replies.emplace_back(cursor.reply());
    value_bytes += kept.values.size();
    if (value_bytes > kReferenceValueBytes) std::string().swap(kept.values);
    if (run.size() == steps) return run;
    LOCKSTEP_ASSIGN(std::optional<Command> command, next(cursor.session()));
    if (!command) return run;
    LOCKSTEP_TRY(cursor.step(*command));
    run.commands.push_back(*std::move(command));
  }
}

std::optional<Finding> compare_at(const ReferenceRun& run, std::size_t position,
                                  const std::optional<Divergence>& difference,
                                  const std::string& what) {
  if (!difference) return std::nullopt;
  return run.finding(position, what, difference->fields);
}

}  // namespace

const Reply& ReferenceRun::state_at(std::size_t position) const {
  while (!replies[position].ok()) --position;
  return replies[position];
}

std::vector<Command> ReferenceRun::path_to(std::size_t position) const {
  std::vector<Command> path;
  for (std::size_t at = 0; at < position; ++at) {
    if (replies[at + 1].ok()) path.push_back(commands[at]);
  }
  return path;
}

Finding ReferenceRun::finding(std::size_t position, std::string what,
                              std::vector<FieldDifference> fields) const {
  return {std::move(what),
          {commands.begin(), commands.begin() + static_cast<std::ptrdiff_t>(position)},
          {.tick = state_at(position).tick, .fields = std::move(fields)}};
}

absl::StatusOr<ReferenceRun> play_reference_run(Cursor& cursor, const CommandSource& next,
                                                std::uint64_t steps) {
  std::size_t value_bytes = 0;
  LOCKSTEP_TRY(cursor.reset());
  return play_within_budget(cursor, next, steps, value_bytes);
}

absl::StatusOr<std::vector<ReferenceRun>> play_reference_runs(Cursor& cursor,
                                                              std::span<const Command> alphabet,
                                                              std::uint64_t steps,
                                                              std::uint64_t variation) {
  std::vector<ReferenceRun> runs;
  std::size_t value_bytes = 0;
  do {
    LOCKSTEP_TRY(cursor.reset());
    const std::uint64_t seed =
        ((variation << 32) + cursor.session().start().seed) * kMaxReferenceRuns + runs.size();
    const CommandSource next = random_commands(steps, seed, {alphabet.begin(), alphabet.end()});
    LOCKSTEP_ASSIGN(runs.emplace_back(), play_within_budget(cursor, next, steps, value_bytes));
    steps -= runs.back().size();
  } while (steps > 0 && runs.back().size() > 0 && runs.size() < kMaxReferenceRuns);
  return runs;
}

Probed follow(Cursor& cursor, const ReferenceRun& run, std::size_t from, std::size_t to,
              const std::string& what) {
  for (std::size_t at = from + 1; at <= to; ++at) {
    LOCKSTEP_TRY(cursor.step(run.commands[at - 1]));
    LOCKSTEP_PROBE(
        compare_at(run, at, difference_of_repeat(run.replies[at], cursor.reply()), what));
  }
  return std::nullopt;
}

Probed follow_from_reset(Cursor& cursor, const ReferenceRun& run, std::size_t to,
                         const std::string& what) {
  LOCKSTEP_TRY(cursor.reset(run.start));
  LOCKSTEP_PROBE(compare_at(run, 0, difference_of_repeat(run.replies[0], cursor.reply()), what));
  return follow(cursor, run, 0, to, what);
}

Probed follow_from_mark(Cursor& cursor, const Mark& mark, const ReferenceRun& run, std::size_t from,
                        std::size_t to, const std::string& what) {
  LOCKSTEP_ASSIGN(const bool arrived, cursor.go_to(mark, [&] { return run.path_to(from); }));
  if (!arrived) {
    return run.finding(from, cat(what, ": the runtime refuses its own save (",
                                 excerpt(cursor.reply().message, 200), ")"));
  }
  // Events belong to the step, and a runtime may say less in a snapshot than in a step's reply.
  Reply state = run.state_at(from);
  state.events.clear();
  LOCKSTEP_PROBE(compare_at(run, from, difference_of_repeat(state, cursor.reply(), 0), what));
  return follow(cursor, run, from, to, what);
}

Probed probe_each_run(const Runtime& runtime, std::span<const ReferenceRun> runs, bool restores,
                      const std::function<Probed(Cursor&, const ReferenceRun&)>& probe) {
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime, {runs.front().start, restores}));
  std::optional<Finding> found;
  for (std::size_t at = 0; at < runs.size() && !found; ++at) {
    LOCKSTEP_ASSIGN(found, probe(cursor, runs[at]));
  }
  LOCKSTEP_TRY(cursor.close());
  return found;
}

}  // namespace lockstep
