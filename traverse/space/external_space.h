#pragma once

#include <memory>

#include "traverse/search/context.h"
#include "traverse/space/expander.h"

namespace lockstep {

/// A runtime behind the protocol, with one copy for each worker. Its records are bare keys.
/// `keeps_updates` is for checkpoints and other ranks. The arguments must outlive the result.
absl::StatusOr<std::unique_ptr<Space>> external_space(ExternalGame& game, const SearchQuery& query,
                                                      const MemoryPlan& memory, bool keeps_updates);

}  // namespace lockstep
