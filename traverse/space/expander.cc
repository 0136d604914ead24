#include "traverse/space/expander.h"

#include <algorithm>

#include "base/cat.h"
#include "base/run_control.h"
#include "base/text.h"
#include "canonical/canonical_json.h"

namespace lockstep {

void ExternalGame::note(const std::string& text) {
  const std::lock_guard lock(note_mutex);
  if (on_note) on_note(text);
}

void ExternalGame::close(Cursor& cursor) const {
  const absl::Status closed = cursor.close();
  if (closed.ok() || absl::IsCancelled(closed)) return;
  runtime->control()->add(
      {Caveat::Kind::swallowed, cat("the runtime failed as it ended: ", message_of(closed)), true});
}

std::vector<Command> Expander::from_reset(std::span<const Command> path) const {
  std::vector<Command> commands = query_.prefix;
  commands.insert(commands.end(), path.begin(), path.end());
  return commands;
}

absl::StatusOr<std::optional<Observation>> Expander::follow(std::span<const Command> path) {
  std::optional<Observation> end;
  LOCKSTEP_TRY(cursor_.with_restarts([&]() -> absl::Status {
    LOCKSTEP_ASSIGN(const bool arrived, cursor_.go_to({}, [&] { return from_reset(path); }));
    if (!arrived) return absl::OkStatus();
    LOCKSTEP_ASSIGN(end, observe());
    return absl::OkStatus();
  }));
  return end;
}

absl::StatusOr<std::vector<Transition>> Expander::successors(const KnownState& from,
                                                             const WorthSaving& worth_saving) {
  std::vector<Transition> moves;
  commands_tried_ = 0;
  LOCKSTEP_TRY(cursor_.with_restarts([&] { return try_commands(from, worth_saving, moves); },
                                     &commands_tried_));
  return moves;
}

void Expander::drop(const Mark& mark) {
  // The reply to a request that was cut short may still come, and be taken for the next one's.
  if (absl::IsCancelled(cursor_.drop(mark))) close();
}

absl::Status Expander::go_to(const KnownState& state) {
  LOCKSTEP_ASSIGN(bool arrived,
                  cursor_.go_to(state.mark, [&] { return from_reset(state.path()); }));
  if (arrived && state.last) {
    LOCKSTEP_ASSIGN(arrived, cursor_.play({&*state.last, 1}));
  }
  if (arrived) {
    LOCKSTEP_ASSIGN(const Observation here, observe());
    if (here.key == state.key) return absl::OkStatus();
  }
  return cursor_.contradiction(
      "going back to a state gave another one, so the runtime is not deterministic; `lockstep "
      "check` may show why");
}

absl::Status Expander::try_commands(const KnownState& from, const WorthSaving& worth_saving,
                                    std::vector<Transition>& moves) {
  LOCKSTEP_TRY(go_to(from));
  KnownState parent = from;
  const bool marks_parent = cursor_.restores() && (from.last || !cursor_.can_restore(from.mark));
  if (marks_parent) {
    LOCKSTEP_ASSIGN(parent.mark, cursor_.mark());
    parent.last.reset();
  }
  std::vector<Command> legal;
  if (game_.alphabet.empty()) {
    LOCKSTEP_ASSIGN(legal, cursor_.legal());
  }
  bool has_moved = false;
  const std::vector<Command>& commands = game_.alphabet.empty() ? legal : game_.alphabet;
  for (; commands_tried_ < commands.size(); ++commands_tried_) {
    const Command& command = commands[commands_tried_];
    const auto spelled = [&] { return excerpt(spelling_of(command), 200); };
    if (has_moved) LOCKSTEP_TRY(go_to(parent));
    LOCKSTEP_TRY(at_place(spelled(), cursor_.step(command)));
    const Reply& reply = cursor_.reply();
    has_moved = reply.ok();
    if (!has_moved && game_.alphabet.empty()) {
      return cursor_.contradiction(cat("it refused ", spelled(), ", which it listed as legal"));
    }
    if (!has_moved) {
      if (reply.error != refusal::kIllegalCommand && !game_.warned_of_alphabet.exchange(true)) {
        game_.note(cat("warning: --alphabet: ", spelled(), " is refused as ",
                       excerpt(cat(reply.error, ": ", reply.message), 300)));
      }
      continue;
    }
    Transition move{.command = command};
    LOCKSTEP_ASSIGN(move.to, observe());
    if (cursor_.restores() && worth_saving && worth_saving(move.to)) {
      LOCKSTEP_ASSIGN(move.mark, cursor_.mark());
    }
    moves.push_back(std::move(move));
  }
  return marks_parent ? cursor_.drop(parent.mark) : absl::OkStatus();
}

absl::StatusOr<Observation> Expander::observe() {
  const Reply& reply = cursor_.state();
  std::optional<Digest> key = cursor_.state_hash();
  if (!key) return bad_input(cat(game_.runtime->spelling(), ": it shows no state to search by"));
  if (key != reply.hash) {
    game_.runtime->control()->add(
        {Caveat::Kind::let_through,
         "the runtime contradicts itself with a wrong state_hash; `lockstep check` may show where",
         true});
  }
  if (!game_.unkeyed.empty() && !reply.values.empty()) {
    LOCKSTEP_ASSIGN(const std::string keyed, canonical_state(reply.values, game_.unkeyed));
    key = sha256(keyed);
  }
  Observation seen = game_.classify(reply, query_.goal);
  seen.key = as_text(key->bytes.data(), kExternalKeySize);
  return seen;
}

Observation ExternalGame::classify(const Reply& reply, std::optional<std::uint32_t> goal) const {
  const auto note_undeclared = [this](std::string_view what, std::string_view name,
                                      bool prevents_pass) {
    runtime->control()->add(
        {Caveat::Kind::let_through,
         cat("the runtime ", what, " '", excerpt(name, 100), "', which it did not declare"),
         prevents_pass});
  };
  Observation seen{
      "", reply.status.value_or(GameStatus::running),
      std::vector<std::uint64_t>(invariant_mark(info, info.invariants.size()) / 64 + 1)};
  Marks marks(seen.marks.data());
  for (const std::string& id : names_in(reply.reached)) {
    const auto found = std::ranges::find(info.content, id);
    if (found == info.content.end()) {
      // A runtime need not list its content, but a list that it gives must be whole.
      note_undeclared("reached the content", id, !info.content.empty());
    } else {
      marks.set(found - info.content.begin());
    }
  }
  for (const std::string& name : names_in(reply.broken)) {
    const auto found = std::find(info.invariants.begin(), info.invariants.end() - 1, name);
    if (found == info.invariants.end() - 1) note_undeclared("broke the invariant", name, false);
    marks.set(invariant_mark(info, static_cast<std::size_t>(found - info.invariants.begin())));
  }
  if (goal) seen.status = stage_status(seen.status, has_mark(seen.marks, *goal));
  return seen;
}

}  // namespace lockstep
