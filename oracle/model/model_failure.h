#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/os/call_guard.h"
#include "oracle/model/model.h"

namespace lockstep {

/// A call into a game's code, with whatever it was given.
struct GameCall : GuardedCall {
  const void* state = nullptr;
  const Action* action = nullptr;
  const std::uint8_t* packed = nullptr;  ///< `count` packed states, in place of `state`.
  std::size_t count = 0;
  int refinement = LOCKSTEP_EXACT;
};

/// Names the function, the command and the state. Only for GuardedCall::Callee::explain.
[[nodiscard]] std::string explain_failure(const Model& model, const GameCall& call,
                                          const std::string& fault);

}  // namespace lockstep
