#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/runtime.h"
#include "oracle/target/debuggee.h"
#include "oracle/target/launch/launch_plan.h"

namespace lockstep {
struct MapContext;
}

namespace lockstep::target {

struct Profile;

/// What one spelling of a runtime adds to the profile language and the run control that all share.
class BackEnd {
 public:
  virtual ~BackEnd() = default;

  /// Reads its own keys, and refuses what it cannot do. The program has been found, and `launch`
  /// read; the values have not. A mistake is recorded in the document.
  virtual void read(const JsonNode& root, Profile& profile) = 0;
  /// Adds its own ways to write an address.
  virtual void complete(MapContext& /*context*/) const {}
  /// Finds the mistakes that only show once a scenario's variables are known.
  [[nodiscard]] virtual absl::Status validate(const Variables& /*variables*/) const {
    return absl::OkStatus();
  }
  /// Starts the program once more. Threads may call it at once.
  [[nodiscard]] virtual absl::StatusOr<std::unique_ptr<Debuggee>> start(
      const Profile& profile, Variables variables, std::chrono::milliseconds timeout) const = 0;

  std::string engine;
  bool has_screen = false;
  bool shares_files = false;  ///< Whether Debuggee::is_current has to be asked.
  std::vector<std::string_view> own_keys;
  /// Every name that a register may have; empty if only the running target knows.
  std::vector<std::string> registers;
  /// Those that end the program, with its exit status as their first argument.
  std::vector<std::string> exit_functions = {"exit", "_exit"};
  bool can_copy = false;
  /// Whether its programs have the command `input`.
  bool takes_input = false;
};

/// The runtime of a profile. The profile, the program and the media are checked now; nothing is
/// started before an adapter's first reset.
absl::StatusOr<AdapterFactory> open_profile(std::unique_ptr<BackEnd> back_end,
                                            const std::string& path, const RuntimeOptions& options,
                                            RuntimeTraits& traits);

}  // namespace lockstep::target
