#pragma once

#include <cstdint>
#include <vector>

#include "verify/compare/runtime_pair.h"

namespace lockstep::compare {

struct Shrunk {
  Counterexample counterexample;  ///< Its path has one move for each command of a trace.
  std::uint64_t tests = 0;
  /// False if the time ran out before the oracle had tried the path without each of its moves.
  bool minimal = false;
};

/// Drops moves, shortens holds and simplifies arguments while the sides still differ somewhere.
/// The result does not depend on the number of pairs, unless the time runs out.
absl::StatusOr<Shrunk> shrink(const Context& context, std::vector<RuntimePair>& pairs,
                              Counterexample counterexample, bool with_holds);

}  // namespace lockstep::compare
