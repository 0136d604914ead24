#pragma once

#include <vector>

#include "evidence/claims/ledger.h"
#include "verify/claims/claim_check.h"

namespace lockstep {

/// Adds the faults of claims that rest on others: a cycle, a derivation from anything but checked
/// evidence, a formula with another result. Call it once the other checks have filled `outcomes`.
void check_derivations(const Ledger& ledger, std::vector<ClaimOutcome>& outcomes);

/// Adds a fault to each claim whose grade or confidence is higher than in `earlier`, unless it
/// rests on evidence that it did not have there.
void check_rises(const Ledger& ledger, const Ledger& earlier, std::vector<ClaimOutcome>& outcomes);

}  // namespace lockstep
