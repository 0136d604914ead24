#include "replay/probes/restore_probe.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/cat.h"
#include "base/text.h"
#include "replay/recorder.h"

namespace lockstep {
namespace {

constexpr std::uint64_t kRestoreProbeSteps = 300;
constexpr std::size_t kOldSaves = 16;
constexpr std::size_t kStepsAfterOldSave = 16;

struct OldSave {
  std::size_t position;
  std::string state;
};

absl::Status play_detour(Session& session, std::size_t position,
                         std::span<const Command> alphabet) {
  const CommandSource next =
      random_commands(1 + position % 3, position, {alphabet.begin(), alphabet.end()});
  while (true) {
    LOCKSTEP_ASSIGN(const std::optional<Command> command, next(session));
    if (!command) return absl::OkStatus();
    LOCKSTEP_TRY(session.step(*command));
    if (!session.reply().ok() && alphabet.empty()) return absl::OkStatus();
  }
}

absl::Status drop_if_possible(Session& session, const std::string& state) {
  return session.hello().can("drop") ? session.drop(state) : absl::OkStatus();
}

// From both ends in turn, so that restores jump forwards as well as back.
Probed revisit_old_saves(Session& session, const ReferenceRun& run,
                         const std::vector<OldSave>& saves) {
  for (std::size_t turn = 0; turn < saves.size(); ++turn) {
    const OldSave& save = saves[turn % 2 == 0 ? turn / 2 : saves.size() - 1 - turn / 2];
    LOCKSTEP_PROBE(
        follow_from_save(session, save.state, run, save.position,
                         std::min(run.size(), save.position + kStepsAfterOldSave),
                         cat("play differs after going back to the save of step ", save.position)));
    LOCKSTEP_TRY(drop_if_possible(session, save.state));
  }
  return std::nullopt;
}

}  // namespace

Probed follow_from_save(Session& session, const std::string& state, const ReferenceRun& run,
                        std::size_t from, std::size_t to, const std::string& what) {
  LOCKSTEP_TRY(session.try_restore(state));
  if (!session.reply().ok()) {
    return run.discrepancy(from, cat("the runtime refuses its own save (",
                                     excerpt(session.reply().message, 200), ")"));
  }
  Reply expected = run.state_at(from);
  expected.events = session.reply().events;  // They belong to the step, not to the state.
  auto fields = reply_differences(expected, session.reply());
  // A runtime may say more or less in a snapshot than in the reply to a step.
  std::erase_if(fields, [](const FieldDifference& field) {
    return field.path.starts_with("/@") && !(field.expected && field.actual);
  });
  if (!fields.empty()) return run.discrepancy(from, what, std::move(fields));
  return follow(session, run, from, to, what);
}

Probed probe_rollback(Session& session, const ReferenceRun& run,
                      std::span<const Command> alphabet) {
  LOCKSTEP_PROBE(follow_from_reset(session, run, 0, "a second reset gives another state"));
  std::vector<OldSave> old_saves;
  for (std::size_t position = 0; position < run.size(); ++position) {
    LOCKSTEP_ASSIGN(std::string state, session.save());
    LOCKSTEP_TRY(play_detour(session, position, alphabet));
    LOCKSTEP_PROBE(follow_from_save(session, state, run, position, position + 1,
                                    "play differs after a save, other commands and a restore"));
    // A runtime may give equal states one name, and dropping that would drop the old save too.
    if (std::ranges::find(old_saves, state, &OldSave::state) != old_saves.end()) continue;
    if (position % (run.size() / kOldSaves + 1) == 0) {
      old_saves.push_back({position, std::move(state)});
    } else {
      LOCKSTEP_TRY(drop_if_possible(session, state));
    }
  }
  return revisit_old_saves(session, run, old_saves);
}

absl::StatusOr<std::optional<std::string>> find_unsound_restore(const Runtime& runtime,
                                                                const Start& start,
                                                                std::span<const Command> alphabet) {
  LOCKSTEP_ASSIGN(Session session, runtime.start());
  std::optional<std::string> reason;
  if (session.hello().can("save") && session.hello().can("restore")) {
    LOCKSTEP_ASSIGN(const std::vector<ReferenceRun> runs,
                    play_reference_runs(session, start, alphabet, kRestoreProbeSteps));
    for (std::size_t at = 0; at < runs.size() && !reason; ++at) {
      LOCKSTEP_ASSIGN(const auto found, probe_rollback(session, runs[at], alphabet));
      if (found) reason = found->text();
    }
  } else {
    reason = "it has no save and restore";
  }
  LOCKSTEP_TRY(session.close());
  return reason;
}

}  // namespace lockstep
