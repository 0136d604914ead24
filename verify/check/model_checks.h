#pragma once

#include "verify/check/model_play.h"

// The checks of what a search takes from a compiled game directly.
namespace lockstep::check {

/// Plays each run with the state packed and unpacked before every step, as a search does.
Checked check_packed_form(const Context& context, const ModelPlay& play);
Checked check_listed_actions(const ModelPlay& play);
Checked check_refused_actions(const ModelPlay& play);
/// The batch call against single steps.
Checked check_expand(const ModelPlay& play);

}  // namespace lockstep::check
