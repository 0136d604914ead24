#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/exit_code.h"
#include "base/status.h"
#include "evidence/claims/ledger.h"
#include "oracle/runtime.h"

namespace lockstep {

struct ClaimOptions {
  std::string ledger;
  std::string since;               ///< An earlier ledger, or empty.
  std::string model;               ///< A built-in game or a plug-in; replaces the ledger's.
  std::vector<std::string> media;  ///< Files, folders and vaults that hold the original.
  std::string allowed_signers;     ///< Replaces the ledger's.
  std::span<const lockstep_game* const> built_in;
};

struct ClaimOutcome {
  std::vector<std::string> faults;
  std::string unchecked;  ///< Why its evidence could not be read here, if so.

  [[nodiscard]] bool holds() const { return faults.empty() && unchecked.empty(); }
};

struct ClaimsReport {
  Ledger ledger;
  std::vector<ClaimOutcome> outcomes;  ///< One for each claim.
  std::string model;                   ///< Empty if there is none.
  std::size_t constants = 0;           ///< How many the model declares.
  std::vector<std::string> uncovered;  ///< Those that no claim covers.

  [[nodiscard]] bool supports_parity(std::size_t claim) const {
    return ledger.claims[claim].is_evidence() && outcomes[claim].holds();
  }
  [[nodiscard]] ExitCode exit_code() const;
};

/// Holds every claim against its evidence. It runs nothing that the ledger names.
absl::StatusOr<ClaimsReport> check_claims(const ClaimOptions& options);

/// Has a person sign one human_verdict, and writes the file that the claim names. Returns who.
absl::StatusOr<std::string> sign_claim(const ClaimOptions& options, const std::string& id,
                                       const std::string& key);

}  // namespace lockstep
