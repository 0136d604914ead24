#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "oracle/model/model.h"
#include "traverse/space/space.h"

// What a search takes on trust from a compiled game, tested on a sample.
namespace lockstep {

/// Takes each listed action of the batch's `parent`-th state singly. Fails if one is refused, or
/// if `batch`, where given, has other successors for that state. Returns how many there are.
absl::StatusOr<std::size_t> audit_expansion(const Model& model, const std::uint8_t* parents,
                                            std::size_t parent, int refinement,
                                            const lockstep_successors* batch);

/// Walks at random from `entry`, looking for two states with one key that differ in status, marks,
/// legal actions or the keys of their successors. Walks end at `goal`.
[[nodiscard]] std::optional<HiddenState> find_unkeyed_influence(const Model& model,
                                                                const ModelState& entry,
                                                                std::optional<std::uint32_t> goal);

}  // namespace lockstep
