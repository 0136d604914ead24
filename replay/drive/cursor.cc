#include "replay/drive/cursor.h"

#include <thread>

#include "base/cat.h"
#include "base/run_control.h"
#include "base/text.h"

namespace lockstep {
namespace {

// More failures than this in one place are the command's fault, which no restart will mend.
constexpr unsigned kAttemptsInOnePlace = 4;

std::atomic<std::uint32_t> copies_started = 0;

}  // namespace

absl::StatusOr<Cursor> Cursor::open(const Runtime& runtime, Options options) {
  Cursor cursor(runtime, std::move(options));
  LOCKSTEP_TRY(cursor.launch());
  return cursor;
}

absl::Status Cursor::launch() {
  LOCKSTEP_ASSIGN(session_, runtime_.start());
  copy_ = ++copies_started;
  marks_of_save_.clear();
  return options_.volatile_fields ? session_->use_volatile(*options_.volatile_fields)
                                  : absl::OkStatus();
}

absl::Status Cursor::keep_state(const absl::Status& status) {
  if (status.ok() && reply().ok()) state_ = reply();
  return status;
}

absl::Status Cursor::reset(const Start& start) {
  LOCKSTEP_TRY(keep_state(session_->reset(start)));
  options_.start = session_->start();
  return absl::OkStatus();
}

absl::Status Cursor::step(const Command& command) {
  ++steps_played_;
  return keep_state(session_->step(command));
}

absl::StatusOr<bool> Cursor::play(std::span<const Command> commands) {
  for (const Command& command : commands) {
    LOCKSTEP_TRY(step(command));
    if (!reply().ok()) return false;
  }
  return true;
}

bool Cursor::restores() const {
  return options_.restores && hello().can("save") && hello().can("restore");
}

bool Cursor::counts_saves() const { return !runtime_.traits().in_process && hello().can("drop"); }

absl::StatusOr<Mark> Cursor::mark() {
  if (!restores()) return Mark{};
  LOCKSTEP_ASSIGN(std::string saved, session_->save());
  if (counts_saves()) ++marks_of_save_[std::hash<std::string>()(saved)];
  return Mark{std::move(saved), copy_};
}

bool Cursor::can_restore(const Mark& mark) const {
  return mark.copy == copy_ || (mark.copy != 0 && hello().can("portable_save"));
}

absl::StatusOr<bool> Cursor::go_to(const Mark& mark, const Path& path) {
  if (can_restore(mark)) {
    LOCKSTEP_TRY(keep_state(session_->try_restore(mark.saved)));
    return reply().ok();
  }
  LOCKSTEP_TRY(reset());
  return play(path());
}

absl::Status Cursor::drop(const Mark& mark) {
  if (!session_ || mark.copy != copy_ || !counts_saves()) return absl::OkStatus();
  const auto marks = marks_of_save_.find(std::hash<std::string>()(mark.saved));
  if (marks == marks_of_save_.end() || --marks->second > 0) return absl::OkStatus();
  marks_of_save_.erase(marks);
  return session_->drop(mark.saved);
}

absl::Status Cursor::with_restarts(const std::function<absl::Status()>& attempt,
                                   const std::size_t* progress) {
  for (unsigned attempts = 1;; ++attempts) {
    const std::size_t progress_before = progress != nullptr ? *progress : 0;
    absl::Status status;
    if (!session_) {
      status = launch();
      if (status.ok()) status = reset();
    }
    if (status.ok()) status = attempt();
    if (progress != nullptr && *progress != progress_before) attempts = 1;
    const bool had_started = session_.has_value();
    // A request that was abandoned may still be answered, so that copy is of no more use either.
    if (is_runtime_failure(status) || (had_started && session_->was_abandoned())) session_.reset();
    RestartBudget* const budget = options_.restarts;
    if (!is_runtime_failure(status) || was_contradicted_ || budget == nullptr) return status;
    const unsigned restart = ++budget->used;
    if (restart > budget->most || attempts == kAttemptsInOnePlace) {
      return runtime_failure(
          cat("giving up after ", counted(restart - 1, "restart"), ": ", message_of(status)));
    }
    runtime_.control()->add(
        {Caveat::Kind::swallowed, "the runtime crashed or hung, and a new copy went on"});
    if (budget->on_restart) {
      budget->on_restart(
          cat("restart ", restart, " of at most ", budget->most, ": ", message_of(status)));
    }
    if (!had_started) std::this_thread::sleep_for(std::chrono::seconds(attempts));
  }
}

absl::Status Cursor::contradiction(std::string_view what) {
  was_contradicted_ = true;
  return runtime_failure(cat(runtime_.spelling(), ": ", what));
}

absl::Status Cursor::close() {
  absl::Status status = session_ ? session_->close() : absl::OkStatus();
  session_.reset();
  return status;
}

std::optional<Digest> Cursor::state_hash() const {
  if (runtime_.traits().in_process || state_.values.empty()) return state_.hash;
  const Digest of_values = sha256(state_.values);
  if (state_.hash != of_values) {
    runtime_.control()->add({Caveat::Kind::let_through,
                             "the runtime's state_hash is not the hash of its values, so states "
                             "were told apart by their values"});
  }
  return of_values;
}

bool hash_fits_values(const Reply& reply) {
  return !reply.hash || reply.values.empty() || sha256(reply.values) == *reply.hash;
}

}  // namespace lockstep
