#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/status.h"
#include "oracle/session.h"
#include "sim/plugin_abi.h"

namespace lockstep {

class CompiledGame;
class RunControl;

struct RuntimeOptions {
  /// The user's copy of the original; if empty, the usual places are tried.
  std::string media;
  /// For each reply of a runtime outside this process.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  /// The games that can be named without a path.
  std::span<const lockstep_game* const> built_in;
  /// The `lockstep` program, which hosts emulator cores; if empty, the running program.
  std::string host_program;
};

/// Starts one more copy of a runtime. It may be called from several threads at once.
using AdapterFactory = std::function<absl::StatusOr<std::unique_ptr<OracleAdapter>>()>;

/// What a caller may need to know about a runtime in order to pick a policy.
struct RuntimeTraits {
  /// A step costs nanoseconds, and Lockstep itself writes the replies.
  bool in_process = false;
  /// Every copy is a new process, which shares nothing with the others.
  bool starts_process = true;
  /// How many copies may run at once unless the user says otherwise; 0 for any number.
  unsigned most_copies = 0;
  /// The plug-in or profile that says what runs; empty if there is none.
  std::string file;
  /// The shell command that starts a copy; empty if there is none.
  std::string shell_line;

  [[nodiscard]] unsigned copies_within(unsigned wanted) const {
    return most_copies != 0 && most_copies < wanted ? most_copies : wanted;
  }
};

/// A way to run a game. It is cheap to copy, and threads may share it.
class Runtime {
 public:
  /// `spelling` is a built-in game, a plug-in's path, or starts with exec:, tcp:, libretro: or
  /// gdb:.
  static absl::StatusOr<Runtime> open(const std::string& spelling, const RuntimeOptions& options);
  static absl::StatusOr<Runtime> of_game(const lockstep_game* game, const RuntimeOptions& options);
  Runtime(std::string spelling, AdapterFactory factory, RuntimeTraits traits = {});

  /// A fresh, independent copy of the game, with hands shaken.
  [[nodiscard]] absl::StatusOr<Session> start() const;
  [[nodiscard]] absl::StatusOr<std::unique_ptr<OracleAdapter>> start_adapter() const;

  [[nodiscard]] const std::string& spelling() const { return spelling_; }
  [[nodiscard]] const RuntimeTraits& traits() const { return traits_; }

  /// The same runtime, whose copies stop when `control` says so and leave their caveats there.
  [[nodiscard]] Runtime controlled_by(std::shared_ptr<RunControl> control) const;
  /// Never null.
  [[nodiscard]] const std::shared_ptr<RunControl>& control() const { return control_; }

  /// The game's code, if it runs in this process; else null.
  [[nodiscard]] const CompiledGame* compiled() const { return compiled_.get(); }

 private:
  static Runtime of_compiled(std::string spelling, std::shared_ptr<const CompiledGame> game);

  std::string spelling_;
  AdapterFactory factory_;
  RuntimeTraits traits_;
  std::shared_ptr<RunControl> control_;
  std::shared_ptr<const CompiledGame> compiled_;
};

}  // namespace lockstep
