#include "replay/probes/reference_run.h"

#include <utility>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/text.h"
#include "replay/divergence.h"
#include "replay/recorder.h"

namespace lockstep {
namespace {

constexpr std::size_t kMaxReferenceRuns = 32;
constexpr std::size_t kReferenceValueBytes = std::size_t{256} << 20;

void keep_reply(const Reply& reply, ReferenceRun& run, std::size_t& value_bytes) {
  run.replies.push_back(reply);
  value_bytes += reply.values.size();
  if (value_bytes > kReferenceValueBytes) std::string().swap(run.replies.back().values);
}

std::optional<std::string> hash_as_json(const std::optional<Digest>& hash) {
  return hash ? std::optional(json_string(hash->hex())) : std::nullopt;
}

std::vector<FieldDifference> recorded_differences(const Reply& expected, const Reply& actual) {
  Comparison comparison = compare_replies(expected, actual, {}, {});
  if (!comparison.divergence) return {};
  if (!comparison.divergence->fields.empty()) return std::move(comparison.divergence->fields);
  return {{"/@hash", hash_as_json(expected.hash), hash_as_json(actual.hash), {}}};
}

}  // namespace

std::string Discrepancy::place() const {
  if (commands.empty()) return "at reset";
  const Command& last = commands.back();
  return cat("at step ", commands.size(), " (tick ", tick, "), ", printable(last.name),
             last.args == "{}" ? "" : " " + excerpt(last.args, 100));
}

std::string Discrepancy::text() const {
  std::string line = cat(what, ", ", place());
  if (fields.empty()) return line;
  const FieldDifference& field = fields.front();
  return cat(line, ": ", printable(field.path), " is ",
             excerpt(field.actual.value_or("absent"), 70), ", not ",
             excerpt(field.expected.value_or("absent"), 70));
}

const Reply& ReferenceRun::state_at(std::size_t position) const {
  while (!replies[position].ok()) --position;
  return replies[position];
}

Discrepancy ReferenceRun::discrepancy(std::size_t position, std::string what,
                                      std::vector<FieldDifference> fields) const {
  return {std::move(what),
          {commands.begin(), commands.begin() + static_cast<std::ptrdiff_t>(position)},
          state_at(position).tick,
          std::move(fields)};
}

absl::StatusOr<std::vector<ReferenceRun>> play_reference_runs(Session& session, const Start& start,
                                                              std::span<const Command> alphabet,
                                                              std::uint64_t steps,
                                                              std::uint64_t variation) {
  std::vector<ReferenceRun> runs;
  std::size_t value_bytes = 0;
  do {
    LOCKSTEP_TRY(session.reset(start));
    const std::uint64_t seed = ((variation << 32) + start.seed) * kMaxReferenceRuns + runs.size();
    const CommandSource next = random_commands(steps, seed, {alphabet.begin(), alphabet.end()});
    ReferenceRun& run = runs.emplace_back(ReferenceRun{.start = session.start()});
    keep_reply(session.reply(), run, value_bytes);
    while (steps > 0) {
      LOCKSTEP_ASSIGN(std::optional<Command> command, next(session));
      if (!command) break;
      LOCKSTEP_TRY(session.step(*command));
      run.commands.push_back(std::move(*command));
      keep_reply(session.reply(), run, value_bytes);
      --steps;
    }
  } while (steps > 0 && runs.back().size() > 0 && runs.size() < kMaxReferenceRuns);
  return runs;
}

std::vector<FieldDifference> reply_differences(const Reply& expected, const Reply& actual) {
  if (expected == actual) return {};
  std::vector<FieldDifference> fields = recorded_differences(expected, actual);
  if (!fields.empty()) return fields;
  // A part that only the second reply has is a difference too, apart from values left unkept.
  Reply second = actual;
  second.values.clear();
  fields = recorded_differences(second, expected);
  for (FieldDifference& field : fields) std::swap(field.expected, field.actual);
  return fields;
}

Probed follow(Session& session, const ReferenceRun& run, std::size_t from, std::size_t to,
              const std::string& what) {
  for (std::size_t position = from + 1; position <= to; ++position) {
    LOCKSTEP_TRY(session.step(run.commands[position - 1]));
    auto fields = reply_differences(run.replies[position], session.reply());
    if (!fields.empty()) return run.discrepancy(position, what, std::move(fields));
  }
  return std::nullopt;
}

Probed follow_from_reset(Session& session, const ReferenceRun& run, std::size_t to,
                         const std::string& what) {
  LOCKSTEP_TRY(session.reset(run.start));
  auto fields = reply_differences(run.replies[0], session.reply());
  if (!fields.empty()) return run.discrepancy(0, what, std::move(fields));
  return follow(session, run, 0, to, what);
}

}  // namespace lockstep
