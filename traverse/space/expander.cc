#include "traverse/space/expander.h"

#include <algorithm>
#include <thread>

#include "base/cat.h"
#include "base/text.h"
#include "canonical/canonical_json.h"

namespace lockstep {
namespace {

// More failures than this on one command are the command's fault, which no restart will mend.
constexpr unsigned kAttemptsOnOneCommand = 4;

// A runtime failure that is not worth a restart.
absl::Status misbehaviour(const std::string& message) { return absl::AbortedError(message); }

std::string spelled(const Command& command) {
  return excerpt(cat(command.name, " ", command.args), 200);
}

}  // namespace

void ExternalGame::note(const std::string& text) {
  const std::lock_guard lock(note_mutex);
  if (on_note) on_note(text);
}

Expander::~Expander() {
  if (session_) session_->close().IgnoreError();
}

absl::StatusOr<std::optional<Observation>> Expander::follow(std::span<const Command> path) {
  std::optional<Observation> end;
  LOCKSTEP_TRY(with_restarts([&] { return observe_end(path, end); }));
  return end;
}

absl::StatusOr<std::optional<Observation>> Expander::follow_once(std::span<const Command> path) {
  std::optional<Observation> end;
  absl::Status status = session_ ? absl::OkStatus() : launch();
  if (status.ok()) status = observe_end(path, end);
  if (status.ok()) return end;
  session_.reset();
  return status;
}

absl::Status Expander::observe_end(std::span<const Command> path, std::optional<Observation>& end) {
  LOCKSTEP_ASSIGN(const bool accepted, replay(path));
  if (!accepted) return absl::OkStatus();
  LOCKSTEP_ASSIGN(end, observe());
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Transition>> Expander::fan_out(const KnownState& from,
                                                          const WorthSaving& worth_saving) {
  std::vector<Transition> moves;
  commands_tried_ = 0;
  LOCKSTEP_TRY(with_restarts([&] { return try_commands(from, worth_saving, moves); }));
  return moves;
}

void Expander::drop(const SavedState& saved) {
  if (session_ && saved.process == process_) session_->drop(saved.text).IgnoreError();
}

absl::Status Expander::with_restarts(const std::function<absl::Status()>& attempt) {
  for (unsigned attempts = 1;; ++attempts) {
    const std::size_t tried_before = commands_tried_;
    absl::Status status = session_ ? absl::OkStatus() : launch();
    if (status.ok()) status = attempt();
    if (commands_tried_ != tried_before) attempts = 1;
    if (absl::IsAborted(status)) return runtime_failure(message_of(status));
    if (!is_runtime_failure(status)) return status;

    const bool had_started = session_.has_value();
    session_.reset();
    const unsigned restart = ++plan_.restarts;
    if (restart > plan_.max_restarts || attempts == kAttemptsOnOneCommand) {
      return runtime_failure(
          cat("giving up after ", counted(restart - 1, "restart"), ": ", message_of(status)));
    }
    plan_.note(
        cat("restart ", restart, " of at most ", plan_.max_restarts, ": ", message_of(status)));
    if (!had_started) std::this_thread::sleep_for(std::chrono::seconds(attempts));
  }
}

absl::Status Expander::launch() {
  LOCKSTEP_ASSIGN(Session session, plan_.runtime->start());
  session_.emplace(std::move(session));
  process_ = ++plan_.processes;
  return session_->reset(query_.start);
}

absl::StatusOr<bool> Expander::play(std::span<const Command> commands) {
  for (const Command& command : commands) {
    LOCKSTEP_TRY(session_->step(command));
    if (!session_->reply().ok()) return false;
  }
  return true;
}

absl::StatusOr<bool> Expander::replay(std::span<const Command> path) {
  LOCKSTEP_TRY(session_->reset(query_.start));
  LOCKSTEP_ASSIGN(const bool entered, play(query_.prefix));
  return entered ? play(path) : false;
}

absl::Status Expander::go_to(const KnownState& destination) {
  bool accepted = true;
  if (can_restore(destination.saved)) {
    LOCKSTEP_TRY(session_->restore(destination.saved.text));
  } else {
    LOCKSTEP_ASSIGN(accepted, replay(destination.path()));
  }
  if (accepted && destination.last) {
    LOCKSTEP_ASSIGN(accepted, play({&*destination.last, 1}));
  }
  if (accepted) {
    LOCKSTEP_ASSIGN(const Observation here, observe());
    if (here.key == destination.key) return absl::OkStatus();
  }
  return misbehaviour(cat(session_->name(),
                          ": going back to a state gave another one, so the runtime ",
                          "is not deterministic; `lockstep check` may show why"));
}

absl::Status Expander::try_commands(const KnownState& from, const WorthSaving& worth_saving,
                                    std::vector<Transition>& moves) {
  LOCKSTEP_TRY(go_to(from));
  KnownState home = from;
  const bool saves_home = plan_.restores && (from.last || !can_restore(from.saved));
  if (saves_home) {
    LOCKSTEP_ASSIGN(home.saved, save());
    home.last.reset();
  }
  std::vector<Command> legal;
  if (plan_.alphabet.empty()) {
    LOCKSTEP_ASSIGN(legal, session_->legal());
  }
  bool is_away = false;
  const std::vector<Command>& commands = plan_.alphabet.empty() ? legal : plan_.alphabet;
  for (; commands_tried_ < commands.size(); ++commands_tried_) {
    const Command& command = commands[commands_tried_];
    if (is_away) LOCKSTEP_TRY(go_to(home));
    LOCKSTEP_TRY(at_place(spelled(command), session_->step(command)));
    is_away = session_->reply().ok();
    if (!is_away && plan_.alphabet.empty()) {
      return misbehaviour(
          cat(session_->name(), ": it refused ", spelled(command), ", which it listed as legal"));
    }
    if (!is_away) {
      const Reply& reply = session_->reply();
      if (reply.error != refusal::kIllegalCommand && !plan_.warned_of_alphabet.exchange(true)) {
        plan_.note(cat("warning: --alphabet: ", spelled(command), " is refused as ",
                       excerpt(cat(reply.error, ": ", reply.message), 300)));
      }
      continue;
    }
    Transition move{.command = command};
    LOCKSTEP_ASSIGN(move.to, observe());
    if (plan_.restores && worth_saving && worth_saving(move.to)) {
      LOCKSTEP_ASSIGN(move.saved, save());
    }
    moves.push_back(std::move(move));
  }
  if (saves_home) drop(home.saved);
  return absl::OkStatus();
}

absl::StatusOr<SavedState> Expander::save() {
  LOCKSTEP_ASSIGN(std::string text, session_->save());
  return SavedState{std::move(text), process_};
}

bool Expander::can_restore(const SavedState& saved) const {
  return saved.process == process_ || (saved.process != 0 && plan_.saves_are_portable);
}

// A step's reply may leave to a snapshot what a search cannot do without.
absl::StatusOr<Reply> Expander::whole_reply() {
  Reply reply = session_->reply();
  if (reply.status && (plan_.info.content.empty() || !reply.reached.empty())) return reply;
  LOCKSTEP_TRY(session_->snapshot());
  if (!reply.status) reply.status = session_->reply().status;
  for (const auto part : {&Reply::values, &Reply::reached, &Reply::broken}) {
    if ((reply.*part).empty()) reply.*part = session_->reply().*part;
  }
  return reply;
}

absl::StatusOr<Observation> Expander::observe() {
  LOCKSTEP_ASSIGN(const Reply reply, whole_reply());
  if (!reply.hash) return bad_input(cat(session_->name(), ": it shows no state to search by"));
  Digest key = state_hash_ = *reply.hash;
  if (!plan_.unkeyed.empty() && !reply.values.empty()) {
    LOCKSTEP_ASSIGN(const std::string keyed, canonical_state(reply.values, plan_.unkeyed));
    key = sha256(keyed);
  }
  const ScenarioInfo& info = plan_.info;
  Observation seen{
      std::string(as_text(key.bytes.data(), kExternalKeySize)),
      reply.status.value_or(GameStatus::running),
      std::vector<std::uint64_t>(invariant_mark(info, info.invariants.size()) / 64 + 1)};
  Marks marks(seen.marks.data());
  for (const std::string& id : names_in(reply.reached)) {
    const auto found = std::ranges::find(info.content, id);
    if (found != info.content.end()) marks.set(found - info.content.begin());
  }
  for (const std::string& name : names_in(reply.broken)) {
    const auto found = std::find(info.invariants.begin(), info.invariants.end() - 1, name);
    marks.set(invariant_mark(info, static_cast<std::size_t>(found - info.invariants.begin())));
  }
  if (query_.goal) seen.status = stage_status(seen.status, has_mark(seen.marks, *query_.goal));
  return seen;
}

}  // namespace lockstep
