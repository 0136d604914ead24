#include "verify/check/session_checks.h"

#include <algorithm>
#include <thread>
#include <unordered_set>

#include "base/cat.h"
#include "base/text.h"
#include "replay/probes/restore_probe.h"

namespace lockstep::check {
namespace {

constexpr std::size_t kFreshRestores = 4;
constexpr std::size_t kListedTriesInAState = 8;
constexpr char kNoRestore[] = "the runtime has no save and restore";

// A program that seeds itself from time() repeats itself within one second.
void await_next_second() {
  using std::chrono::system_clock;
  const auto next = std::chrono::ceil<std::chrono::seconds>(system_clock::now());
  std::this_thread::sleep_until(next + std::chrono::milliseconds(20));
}

std::string refused_though_listed(const Reply& reply) {
  return cat("a command is listed as legal and then refused (", printable(reply.error), ": ",
             excerpt(reply.message, 200), ")");
}

// Tries some of the commands that are listed now, and comes back.
Probed try_listed(Session& session, const ReferenceRun& run, std::size_t position,
                  std::uint64_t& tried) {
  LOCKSTEP_ASSIGN(const std::vector<Command> listed, session.legal());
  LOCKSTEP_ASSIGN(const std::string state, session.save());
  for (std::size_t turn = 0; turn < std::min(listed.size(), kListedTriesInAState); ++turn) {
    const Command& command = listed[tried++ % listed.size()];
    LOCKSTEP_TRY(session.step(command));
    if (!session.reply().ok()) {
      Discrepancy found = run.discrepancy(position, refused_though_listed(session.reply()));
      found.commands.push_back(command);
      return found;
    }
    LOCKSTEP_TRY(session.restore(state));
  }
  if (session.hello().can("drop")) LOCKSTEP_TRY(session.drop(state));
  return std::nullopt;
}

Probed try_listed_along(Session& session, const ReferenceRun& run,
                        std::unordered_set<std::string>& seen, std::uint64_t& tried) {
  LOCKSTEP_TRY(session.reset(run.start));
  for (std::size_t position = 0; position < run.size(); ++position) {
    if (seen.insert(run.state_at(position).hash.value_or(Digest()).hex()).second) {
      LOCKSTEP_PROBE(try_listed(session, run, position, tried));
    }
    LOCKSTEP_TRY(session.step(run.commands[position]));
  }
  return std::nullopt;
}

Probed follow_without_refusals(Session& session, const ReferenceRun& run) {
  const std::string what = "play differs once the refused commands before it are left out";
  LOCKSTEP_PROBE(follow_from_reset(session, run, 0, what));
  for (std::size_t position = 0; position < run.size(); ++position) {
    if (!run.replies[position + 1].ok()) continue;
    LOCKSTEP_PROBE(follow(session, run, position, position + 1, what));
  }
  return std::nullopt;
}

}  // namespace

Checked check_repeatable(const Context& context) {
  await_next_second();
  LOCKSTEP_ASSIGN(auto found,
                  context.each_run(context.fresh, [](Session& session, const ReferenceRun& run) {
                    return follow_from_reset(session, run, run.size(), "two blank runs differ");
                  }));
  return CheckResult::of(std::move(found),
                         cat(context.fresh_is_process ? "two blank runs" : "two connections",
                             " agree on ", counted(context.steps(), "step")));
}

Checked check_reset(const Context& context) {
  const ReferenceRun& run = context.runs.front();
  const std::string what = "a run after a second reset differs from a blank one";
  LOCKSTEP_ASSIGN(auto found, Context::with_session(context.fresh, [&](Session& session) -> Probed {
                    LOCKSTEP_PROBE(follow_from_reset(session, run, run.size(), what));
                    return follow_from_reset(session, run, run.size(), what);
                  }));
  return CheckResult::of(std::move(found),
                         cat("a second reset repeats ", counted(run.size(), "step")));
}

Checked check_rollback(const Context& context) {
  if (!context.can_restore()) return CheckResult::skip(kNoRestore);
  LOCKSTEP_ASSIGN(auto found,
                  context.each_run(context.runtime, [&](Session& session, const ReferenceRun& run) {
                    return probe_rollback(session, run, context.options.alphabet);
                  }));
  return CheckResult::of(std::move(found),
                         cat(counted(context.steps(), "rollback"), " changed nothing"));
}

Checked check_fresh_restore(const Context& context) {
  if (!context.can_restore()) return CheckResult::skip(kNoRestore);
  if (!context.hello.can("portable_save")) {
    return CheckResult::skip("its saves need not outlive the process: it lacks portable_save");
  }
  if (!context.fresh_is_process) return CheckResult::skip("Lockstep does not start this runtime");
  const ReferenceRun& run = *std::ranges::max_element(context.runs, {}, &ReferenceRun::size);
  const std::size_t count = std::min(kFreshRestores, run.size());
  const auto position_of = [&](std::size_t save) { return (save + 1) * run.size() / (count + 1); };

  std::vector<std::string> saves;
  LOCKSTEP_ASSIGN(Session saver, context.runtime.start());
  LOCKSTEP_TRY(saver.reset(run.start));
  for (std::size_t position = 0; saves.size() < count;) {
    while (position < position_of(saves.size())) LOCKSTEP_TRY(saver.step(run.commands[position++]));
    LOCKSTEP_ASSIGN(saves.emplace_back(), saver.save());
  }
  LOCKSTEP_TRY(saver.close());

  std::optional<Discrepancy> found;
  for (std::size_t save = 0; save < count && !found; ++save) {
    const std::size_t from = position_of(save);
    LOCKSTEP_ASSIGN(found, Context::with_session(context.fresh, [&](Session& session) -> Probed {
                      LOCKSTEP_TRY(session.reset(run.start));
                      return follow_from_save(session, saves[save], run, from, run.size(),
                                              cat("the save of step ", from,
                                                  " continues differently in a fresh process"));
                    }));
  }
  return CheckResult::of(std::move(found),
                         cat(counted(count, "save"), " continued alike in fresh processes"));
}

Checked check_refusals(const Context& context) {
  std::uint64_t refusals = 0;
  for (const ReferenceRun& run : context.runs) {
    refusals += std::ranges::count(run.replies, false, &Reply::ok);
  }
  if (refusals == 0) return CheckResult::skip("no command was refused");
  LOCKSTEP_ASSIGN(auto found, context.each_run(context.runtime, follow_without_refusals));
  return CheckResult::of(std::move(found), cat(counted(refusals, "refusal"), " changed nothing"));
}

Checked check_legal(const Context& context, bool restore_is_sound) {
  if (!context.hello.can("legal")) return CheckResult::skip("the runtime does not list commands");
  std::uint64_t played = 0;
  if (context.options.alphabet.empty()) {
    for (const ReferenceRun& run : context.runs) {
      const auto refusal = std::ranges::find(run.replies, false, &Reply::ok);
      if (refusal == run.replies.end()) continue;
      return CheckResult::of(
          run.discrepancy(refusal - run.replies.begin(), refused_though_listed(*refusal)), "");
    }
    played = context.steps();
  } else if (!restore_is_sound) {
    return CheckResult::skip("with --alphabet, this needs a sound restore");
  }
  std::optional<Discrepancy> found;
  std::uint64_t tried = 0;
  if (restore_is_sound) {
    std::unordered_set<std::string> seen;
    LOCKSTEP_ASSIGN(
        found, context.each_run(context.runtime, [&](Session& session, const ReferenceRun& run) {
          return try_listed_along(session, run, seen, tried);
        }));
  }
  return CheckResult::of(std::move(found),
                         cat(counted(played + tried, "listed command"), " accepted"));
}

}  // namespace lockstep::check
