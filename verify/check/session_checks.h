#pragma once

#include "verify/check/context.h"

// The checks that need nothing but the protocol.
namespace lockstep::check {

Checked check_repeatable(const Subject& subject);
Checked check_reset(const Subject& subject);
Checked check_rollback(const Subject& subject);
Checked check_fresh_restore(const Subject& subject);
Checked check_refusals(const Subject& subject);
/// Without a sound restore it can only judge the commands that were played.
Checked check_legal(const Subject& subject, bool restore_is_sound);

}  // namespace lockstep::check
