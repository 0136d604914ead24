#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/adapter.h"

namespace lockstep {

class RunControl;

/// A conversation with one runtime, for one thread at a time. It numbers the steps, tracks the
/// tick, completes a reply with what only a snapshot shows, and hashes bare values. Once the work
/// is told to stop, every request gives a cancelled status.
class Session {
 public:
  /// Shakes hands. `name` starts every error message.
  static absl::StatusOr<Session> open(std::unique_ptr<OracleAdapter> adapter, std::string name);

  [[nodiscard]] const Hello& hello() const { return hello_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// From now on these fields are volatile, instead of those in the runtime's hello.
  absl::Status use_volatile(const std::vector<std::string>& pointers);

  /// An empty scenario means the runtime's first. A refusal is bad input.
  absl::Status reset(const Start& start);
  /// A refusal is not an error: see reply().
  absl::Status step(const Command& command) { return step_as(sequence_ + 1, tick_, command); }
  /// A refusal is a runtime failure.
  absl::Status restore(const std::string& state);

  /// The answer to the last request. If ok, it has a hash, unless the runtime has no state to give.
  [[nodiscard]] const Reply& reply() const { return reply_; }
  /// Of the last reset, with the scenario filled in.
  [[nodiscard]] const Start& start() const { return start_; }
  /// Of the last step; 0 after a reset or a restore.
  [[nodiscard]] std::uint64_t sequence() const { return sequence_; }
  [[nodiscard]] Tick tick() const { return tick_; }

  absl::StatusOr<std::vector<Command>> legal();
  /// For random play: a sample chosen by `seed` if the runtime has too many to list, else all.
  absl::StatusOr<std::vector<Command>> sample_legal(std::uint64_t seed);
  absl::StatusOr<std::string> save();
  absl::Status drop(const std::string& state);
  /// The runtime's account of the current scenario, or else what its hello lists.
  absl::StatusOr<ScenarioInfo> describe();
  absl::StatusOr<std::string> screenshot();
  absl::Status close();
  /// Whether a request was left unanswered because the work had to stop. Ask nothing more then.
  [[nodiscard]] bool was_abandoned() const { return was_abandoned_; }

  // For playing back a transcript, in which any request may be refused.
  absl::Status try_reset(const Start& start);
  absl::Status try_restore(const std::string& state);
  absl::Status step_as(std::uint64_t sequence, Tick tick, const Command& command);
  absl::Status snapshot();

 private:
  friend class ModelHandle;
  friend class Runtime;

  Session() = default;
  static absl::StatusOr<Session> open(std::unique_ptr<OracleAdapter> adapter, std::string name,
                                      std::shared_ptr<RunControl> control, bool in_process);
  template <class Request>
  auto ask(const Request& request) -> decltype(request());
  absl::Status complete(bool begins_run);
  absl::Status add_snapshot();
  void add_hash();

  std::unique_ptr<OracleAdapter> adapter_;
  std::string name_;
  Hello hello_;
  Start start_;
  Reply reply_;
  Reply spare_;
  PointerSet dropped_here_;
  std::uint64_t sequence_ = 0;
  Tick tick_ = 0;
  std::shared_ptr<RunControl> control_;
  bool in_process_ = false;
  bool was_abandoned_ = false;
};

}  // namespace lockstep
