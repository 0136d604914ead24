#pragma once

#include "verify/check/model_play.h"

// Checks that change one byte of a packed state, and play on from both versions.
namespace lockstep::check {

/// A byte of the key that no value shows, hidden ones included, must have no effect.
Checked check_hash_coverage(const ModelPlay& play);
/// A byte after the key must have no effect but on the unkeyed fields.
Checked check_unkeyed_bytes(const ModelPlay& play);

}  // namespace lockstep::check
