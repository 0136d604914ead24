#include <algorithm>

#include "base/cat.h"
#include "replay/probes/probes.h"

namespace lockstep {
namespace {

constexpr std::size_t kOldSaves = 16;
constexpr std::size_t kStepsAfterOldSave = 16;
// Saves are made this many at a time, so that a large state's do not fill the memory.
constexpr std::size_t kSavesInABatch = 256;
constexpr std::size_t kSavedBytesInABatch = std::size_t{256} << 20;

struct MarkAt {
  std::size_t position;
  Mark mark;
};

absl::Status play_detour(Cursor& cursor, std::size_t position, std::span<const Command> alphabet) {
  const CommandSource next =
      random_commands(1 + position % 3, position, {alphabet.begin(), alphabet.end()});
  while (true) {
    LOCKSTEP_ASSIGN(const std::optional<Command> command, next(cursor.session()));
    if (!command) return absl::OkStatus();
    LOCKSTEP_TRY(cursor.step(*command));
    if (!cursor.reply().ok() && alphabet.empty()) return absl::OkStatus();
  }
}

// From both ends in turn, so that restores jump forwards as well as back.
Probed revisit_old_saves(Cursor& cursor, const ReferenceRun& run,
                         const std::vector<MarkAt>& saves) {
  for (std::size_t turn = 0; turn < saves.size(); ++turn) {
    const auto& [position, mark] = saves[turn % 2 == 0 ? turn / 2 : saves.size() - 1 - turn / 2];
    LOCKSTEP_PROBE(follow_from_mark(
        cursor, mark, run, position, std::min(run.size(), position + kStepsAfterOldSave),
        cat("play differs after going back to the save of step ", position)));
    LOCKSTEP_TRY(cursor.drop(mark));
  }
  return std::nullopt;
}

Probed roll_back_along(Cursor& cursor, const ReferenceRun& run, std::span<const Command> alphabet) {
  LOCKSTEP_PROBE(follow_from_reset(cursor, run, 0, "a second reset gives another state"));
  std::vector<MarkAt> old_saves;
  for (std::size_t position = 0; position < run.size(); ++position) {
    LOCKSTEP_ASSIGN(Mark mark, cursor.mark());
    LOCKSTEP_TRY(play_detour(cursor, position, alphabet));
    LOCKSTEP_PROBE(follow_from_mark(cursor, mark, run, position, position + 1,
                                    "play differs after a save, other commands and a restore"));
    if (position % (run.size() / kOldSaves + 1) == 0) {
      old_saves.push_back({position, std::move(mark)});
    } else {
      LOCKSTEP_TRY(cursor.drop(mark));
    }
  }
  return revisit_old_saves(cursor, run, old_saves);
}

absl::StatusOr<std::vector<MarkAt>> save_at(const Runtime& runtime, const ReferenceRun& run,
                                            std::span<const std::size_t> positions) {
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime, {run.start, true}));
  LOCKSTEP_TRY(cursor.reset());
  std::vector<MarkAt> saves;
  std::size_t bytes = 0;
  for (std::size_t played = 0; const std::size_t position : positions) {
    if (bytes > kSavedBytesInABatch) break;
    while (played < position) LOCKSTEP_TRY(cursor.step(run.commands[played++]));
    LOCKSTEP_ASSIGN(Mark mark, cursor.mark());
    bytes += mark.saved.size();
    saves.push_back({position, std::move(mark)});
  }
  LOCKSTEP_TRY(cursor.close());
  return saves;
}

Probed follow_on_new_copy(const Runtime& runtime, const ReferenceRun& run, const MarkAt& save,
                          std::size_t steps) {
  return probe_each_run(
      runtime, {&run, 1}, true, [&](Cursor& cursor, const ReferenceRun&) -> Probed {
        if (!cursor.can_restore(save.mark))
          return bad_input("the runtime's saves are not portable");
        LOCKSTEP_TRY(cursor.reset());
        return follow_from_mark(
            cursor, save.mark, run, save.position,
            save.position + std::min(steps, run.size() - save.position),
            cat("the save of step ", save.position, " continues differently in a fresh process"));
      });
}

}  // namespace

Probed probe_rollback(const Runtime& runtime, ReferenceRuns runs,
                      std::span<const Command> alphabet) {
  return probe_each_run(runtime, runs, true, [&](Cursor& cursor, const ReferenceRun& run) {
    return roll_back_along(cursor, run, alphabet);
  });
}

std::vector<std::size_t> spread_positions(const ReferenceRun& run, std::size_t count) {
  count = std::min(count, run.size());
  std::vector<std::size_t> positions(count);
  for (std::size_t at = 0; at < count; ++at) positions[at] = (at + 1) * run.size() / (count + 1);
  return positions;
}

Probed probe_fresh_restore(const Runtime& saver, const Runtime& loader, const ReferenceRun& run,
                           const FreshRestores& restores) {
  const std::span<const std::size_t> positions = restores.positions;
  for (std::size_t done = 0; done < positions.size();) {
    const std::size_t count = std::min(kSavesInABatch, positions.size() - done);
    LOCKSTEP_ASSIGN(const auto saves, save_at(saver, run, positions.subspan(done, count)));
    for (const MarkAt& save : saves) {
      LOCKSTEP_PROBE(follow_on_new_copy(loader, run, save, restores.steps_after));
      ++done;
      if (restores.progress) restores.progress(done);
    }
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<std::string>> doubt_about_restore(const Runtime& runtime,
                                                               const Start& start,
                                                               std::span<const Command> alphabet,
                                                               std::uint64_t steps) {
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime, {start, true}));
  std::optional<std::string> doubt;
  std::vector<ReferenceRun> runs;
  if (!cursor.restores()) {
    doubt = "the runtime has no save and restore";
  } else if (alphabet.empty() && !cursor.hello().can("legal")) {
    doubt = "there is no command to test its restore with";
  } else {
    LOCKSTEP_ASSIGN(runs, play_reference_runs(cursor, alphabet, steps));
  }
  for (std::size_t at = 0; at < runs.size() && !doubt; ++at) {
    LOCKSTEP_ASSIGN(const auto found, roll_back_along(cursor, runs[at], alphabet));
    if (found) doubt = found->text();
  }
  LOCKSTEP_TRY(cursor.close());
  return doubt;
}

}  // namespace lockstep
