#pragma once

#include "verify/check/context.h"

// The checks that need nothing but the protocol.
namespace lockstep::check {

Checked check_repeatable(const Context& context);
Checked check_reset(const Context& context);
Checked check_rollback(const Context& context);
Checked check_fresh_restore(const Context& context);
Checked check_refusals(const Context& context);
/// Without a sound restore it can only judge the commands that were played.
Checked check_legal(const Context& context, bool restore_is_sound);

}  // namespace lockstep::check
