#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "base/status.h"
#include "oracle/runtime.h"
#include "replay/probes/reference_run.h"

// Whether a runtime continues after a restore as it would have without one. These are samples: they
// can prove a restore unsound, but not sound.
namespace lockstep {

/// The reason, as one line, if rollback cannot be trusted; a runtime without save and restore has
/// one too. It plays a few hundred random commands, out of `alphabet` unless that is empty, on one
/// copy of the runtime, which is closed again before this returns.
absl::StatusOr<std::optional<std::string>> find_unsound_restore(const Runtime& runtime,
                                                                const Start& start,
                                                                std::span<const Command> alphabet);

/// Follows the run, but before each step saves, plays something else and restores. Then goes back
/// to some of the older saves, out of order.
Probed probe_rollback(Session& session, const ReferenceRun& run, std::span<const Command> alphabet);

/// Restores a state that was saved at position `from`, and follows the run up to `to`.
Probed follow_from_save(Session& session, const std::string& state, const ReferenceRun& run,
                        std::size_t from, std::size_t to, const std::string& what);

}  // namespace lockstep
