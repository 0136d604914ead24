#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "oracle/runtime.h"

namespace lockstep {

/// A state to come back to.
struct Mark {
  std::string saved;       ///< The runtime's save.
  std::uint32_t copy = 0;  ///< Which copy of the runtime gave it; 0 if only a replay leads there.
};

/// How often the cursors that share it may replace a copy that crashed or hung.
struct RestartBudget {
  unsigned most = 0;
  /// Told of each restart, from any thread.
  std::function<void(const std::string&)> on_restart;
  std::atomic<unsigned> used = 0;
};

/// Moves one copy of a runtime through its states. It alone decides between restore and replay, and
/// replaces a copy that fails. The runtime's RunControl bounds every request, and gets the caveats.
class Cursor {
 public:
  struct Options {
    Start start;
    /// Whether marks use save and restore. Ask doubt_about_restore before relying on them.
    bool restores = false;
    /// In place of those in the runtime's hello.
    std::optional<std::vector<std::string>> volatile_fields;
    RestartBudget* restarts = nullptr;  ///< Null for none.
  };
  /// The commands from the reset to a mark. It is called only if they must be replayed.
  using Path = std::function<std::vector<Command>()>;

  /// Starts nothing yet: with_restarts does.
  Cursor(Runtime runtime, Options options)
      : runtime_(std::move(runtime)), options_(std::move(options)) {}
  /// With a copy running, which has not been reset.
  static absl::StatusOr<Cursor> open(const Runtime& runtime, Options options);

  absl::Status reset() { return reset(options_.start); }
  /// Later replays begin there too.
  absl::Status reset(const Start& start);
  /// A refusal is not an error: see reply().
  absl::Status step(const Command& command);
  /// False at the first command that is refused.
  absl::StatusOr<bool> play(std::span<const Command> commands);
  absl::StatusOr<std::vector<Command>> legal() { return session_->legal(); }

  [[nodiscard]] bool restores() const;
  /// Of the state at hand. Give it to drop once it is needed no more.
  absl::StatusOr<Mark> mark();
  [[nodiscard]] bool can_restore(const Mark& mark) const;
  /// Restores the mark if it can, and else resets and replays. False if the runtime refuses the
  /// save or a command; reply() then says why.
  absl::StatusOr<bool> go_to(const Mark& mark, const Path& path);
  absl::Status drop(const Mark& mark);

  /// Runs `attempt` on a running copy. After a crash or a time-out it runs again on a new one,
  /// which has been reset, while the budget lasts. `progress` tells a copy that fails now and then
  /// from a command that always kills it: the attempt changes that number whenever it gets further.
  absl::Status with_restarts(const std::function<absl::Status()>& attempt,
                             const std::size_t* progress = nullptr);
  /// The runtime failure for a runtime that contradicts itself, which no restart would mend.
  [[nodiscard]] absl::Status contradiction(std::string_view what);
  /// Ends the copy in good order, if one is running. A crash on the way out is a runtime failure.
  absl::Status close();

  /// The last reply, which may be a refusal.
  [[nodiscard]] const Reply& reply() const { return session_->reply(); }
  /// The last accepted reply.
  [[nodiscard]] const Reply& state() const { return state_; }
  /// What tells that state from others: the hash of its values where it has them, whatever hash the
  /// runtime claims. A false claim is a caveat.
  [[nodiscard]] std::optional<Digest> state_hash() const;
  [[nodiscard]] const Hello& hello() const { return session_->hello(); }
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }
  /// For requests that do not move the game, and for transcripts, which number their own steps.
  [[nodiscard]] Session& session() { return *session_; }
  /// All that it has played, replays included.
  [[nodiscard]] std::uint64_t steps_played() const { return steps_played_; }

 private:
  absl::Status launch();
  absl::Status keep_state(const absl::Status& status);
  [[nodiscard]] bool counts_saves() const;

  Runtime runtime_;
  Options options_;
  std::optional<Session> session_;
  std::uint32_t copy_ = 0;
  Reply state_;
  // A runtime may give equal states one name, so a save is dropped only with its last mark.
  std::unordered_map<std::size_t, std::uint32_t> marks_of_save_;
  std::uint64_t steps_played_ = 0;
  bool was_contradicted_ = false;
};

/// Whether a reply's hash is the hash of its values, as far as it has both.
[[nodiscard]] bool hash_fits_values(const Reply& reply);

}  // namespace lockstep
