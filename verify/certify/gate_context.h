#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/json_writer.h"
#include "base/os/ipc/process.h"
#include "base/run_control.h"
#include "evidence/inventory/inventory.h"
#include "oracle/runtime.h"
#include "verify/certify/gate.h"

namespace lockstep {

/// What an observer works with. All paths are absolute.
struct GateContext {
  using Placeholders = std::vector<std::pair<std::string, std::string>>;

  /// Fills in {package}, {plan}, {evidence} and `more`.
  [[nodiscard]] std::string expand(const std::string& text, bool for_shell = false,
                                   Placeholders more = {}) const;
  [[nodiscard]] std::vector<std::string> expand(const GateCommand& command,
                                                const Placeholders& more = {}) const;
  /// A path of the plan, where a relative one starts at the plan's folder.
  [[nodiscard]] std::string path(const std::string& text) const;
  /// Puts the placeholders back, so that a record does not depend on where it was made.
  [[nodiscard]] std::string portable(const std::string& text) const;

  /// A new, empty folder that lasts until the gate ends.
  [[nodiscard]] absl::StatusOr<std::string> new_folder() const;
  /// Options that run the words in a new home folder, with PATH and no other inherited variable.
  [[nodiscard]] absl::StatusOr<ProcessOptions> in_blank_profile(
      std::vector<std::string> words) const;
  /// `lockstep VERB`, then the runtime (after `option`, if any) and its media.
  [[nodiscard]] std::vector<std::string> lockstep_command(const std::string& verb,
                                                          const GateRuntime& runtime,
                                                          const std::string& option = "") const;

  /// Each copy is served by a new process in a new blank profile. It must not outlive this context.
  [[nodiscard]] Runtime served(const GateRuntime& runtime) const;

  /// Runs a program, and writes the members command, exit_status, output and errors.
  absl::StatusOr<ProcessResult> run(const ProcessOptions& options, JsonWriter& record) const;
  absl::StatusOr<ProcessResult> run_blank(std::vector<std::string> words, JsonWriter& record) const;

  std::string commit;
  std::string package_file;    ///< Empty while clean_build is making the package.
  std::string package_folder;  ///< The unpacked copy.
  Inventory package_content;
  std::uint64_t max_unpacked_bytes = 0;
  std::string lockstep;  ///< The package's own, or else the running program.
  std::string plan_folder;
  std::string evidence_folder;  ///< This gate's.
  std::string scratch_folder;
  std::string built_folder;  ///< Where clean_build leaves the package, if there is none yet.
  std::chrono::milliseconds timeout{};
  std::shared_ptr<RunControl> control;  ///< This case's.

  /// What `path` has given for this case: the fixtures, traces and media that it may read.
  mutable std::vector<std::string> inputs;
  /// What `expand` has found in this case's command that could hide a failure.
  mutable std::string hider;
};

}  // namespace lockstep
