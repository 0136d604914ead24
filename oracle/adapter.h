#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/caveat.h"
#include "base/status.h"
#include "oracle/protocol.h"

namespace lockstep {

/// One running copy of a game, whatever is behind it. Use it from one thread at a time, and start
/// with handshake. Most callers want a Session, which numbers the steps and checks the replies.
///
/// A refusal is an ordinary Reply with an ok status. An error status is bad_input (a wrong ROM,
/// say) or runtime_failure, after which the adapter can only be closed.
class OracleAdapter {
 public:
  virtual ~OracleAdapter() = default;

  virtual absl::StatusOr<Hello> handshake() = 0;
  virtual absl::Status reset(const Start& start, Reply& reply) = 0;
  /// `tick` is the tick before the command.
  virtual absl::Status execute(std::uint64_t sequence, Tick tick, const Command& command,
                               Reply& reply) = 0;
  virtual absl::Status snapshot(Reply& reply) = 0;
  /// Ends the runtime in good order; a crash on the way out is a runtime failure. The destructor
  /// ends it too, without waiting.
  virtual absl::Status close() { return absl::OkStatus(); }

  // Each optional request has a capability of the same name, and is bad input without it.

  /// Every concrete command allowed now, in a stable order.
  virtual absl::StatusOr<std::vector<Command>> legal();
  /// With the capability "portable_save" the result also restores in another process, after a
  /// reset to the same scenario.
  virtual absl::StatusOr<std::string> save();
  virtual absl::Status restore(const std::string& state, Reply& reply);
  virtual absl::Status drop(const std::string& state);
  /// About the scenario of the last reset.
  virtual absl::StatusOr<ScenarioInfo> describe();
  /// The screen, as the bytes of a PNG file.
  virtual absl::StatusOr<std::string> screenshot();

  /// Asks an adapter that drops volatile fields itself to drop these instead of its own.
  virtual bool replace_volatile(const PointerSet& /*fields*/) { return false; }
  /// What it has let pass so far, or knows that it cannot show.
  [[nodiscard]] virtual std::vector<Caveat> caveats() const { return {}; }

  /// With the capability "sample", `legal` lists only some of too many commands, and this gives
  /// others, chosen by the state and `seed` alone.
  virtual absl::StatusOr<std::vector<Command>> sample_legal(std::uint64_t /*seed*/) {
    return legal();
  }
};

}  // namespace lockstep
