#pragma once

#include "replay/probes/hidden_state.h"
#include "verify/check/context.h"

// The checks that need nothing but the protocol.
namespace lockstep::check {

Checked check_repeatable(const Context& context);
Checked check_reset(const Context& context);
Checked check_rollback(const Context& context);
Checked check_fresh_restore(const Context& context);
Checked check_refusals(const Context& context);
/// Without a sound restore it tries fewer commands, since each costs a replay.
Checked check_legal(const Context& context, bool restore_is_sound);

[[nodiscard]] std::optional<Finding> find_false_hash(const Context& context);
Checked check_repeated_states(const Context& context, ReferenceRuns runs, Leeway leeway);

}  // namespace lockstep::check
