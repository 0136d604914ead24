#pragma once

#include <memory>

#include "oracle/local_adapter.h"
#include "oracle/model/compiled_game.h"
#include "oracle/session.h"

namespace lockstep {

/// Lets a caller play a session's compiled game itself, where a request for each step is too slow.
class ModelHandle : public LocalAdapter {
 public:
  /// Null for any other runtime, and where the session leaves fields out.
  [[nodiscard]] static ModelHandle* of(Session& session);
  /// Tells its session that state() is now that after this step, and that the game goes on.
  absl::Status move_on(Session& session, std::uint64_t sequence, Tick tick);

  /// Both need an accepted reset.
  [[nodiscard]] virtual const Model& model() const = 0;
  [[nodiscard]] virtual ModelState& state() = 0;
};

/// Runs a compiled game in this process.
[[nodiscard]] std::unique_ptr<OracleAdapter> make_model_adapter(
    std::shared_ptr<const CompiledGame> game);

}  // namespace lockstep
