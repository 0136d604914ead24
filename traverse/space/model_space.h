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

/// The state after the query's reset and prefix.
absl::StatusOr<ModelState> entry_state(const Model& model, const SearchQuery& query);

/// Fills in the state's marks, and gives its status as the search sees it. `room` is scratch.
[[gnu::always_inline]] inline GameStatus classify_state(const Model& model, const ModelState& state,
                                                        std::optional<std::uint32_t> goal,
                                                        std::vector<std::uint64_t>& marks,
                                                        std::vector<std::uint64_t>& room) {
  if (model.has_reached()) {
    model.reached(state, marks);
  } else {
    marks.clear();
  }
  if (model.has_broken()) {
    model.broken(state, room);
    marks.resize(invariant_mark(model.description().info, 0) / 64);
    marks.insert(marks.end(), room.begin(), room.end());
  }
  const GameStatus status = model.status(state);
  return goal ? stage_status(status, has_mark(marks, *goal)) : status;
}

/// A compiled game. `refinement` is LOCKSTEP_EXACT or a level of a coarse search.
absl::StatusOr<std::unique_ptr<Space>> model_space(const Model& model, const SearchQuery& query,
                                                   int refinement, unsigned workers);

}  // namespace lockstep
