#pragma once

#include <cstddef>
#include <memory>

#include "oracle/model/model.h"
#include "traverse/space/space.h"

namespace lockstep {

/// The size of model_space's records: the packed state, after a key of its own if it is coarse.
[[nodiscard]] std::size_t model_record_size(const Model& model, int refinement);

/// All of a state's, unless they would take much memory; then one.
[[nodiscard]] std::size_t successors_at_once(const Model& model);

/// A compiled game. `refinement` is LOCKSTEP_EXACT or a level of a coarse search.
absl::StatusOr<std::unique_ptr<Space>> model_space(const Model& model, const SearchQuery& query,
                                                   int refinement, unsigned workers);

}  // namespace lockstep
