#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json_document.h"
#include "base/status.h"
#include "evidence/claims/ledger.h"
#include "oracle/media.h"
#include "verify/claims/claim_check.h"

namespace lockstep {

/// Finds the files that a ledger cites, and reads what is cited in them.
class CitationChecker {
 public:
  /// `media` are files, folders and vaults; `rule` is the model's, and may be empty.
  static absl::StatusOr<CitationChecker> open(const std::string& ledger_folder,
                                              const std::vector<std::string>& media,
                                              const MediaRule& rule);

  /// An original that is not on this machine leaves the claim unchecked. All else is a fault.
  void check(const Citation& citation, const std::string& value, ClaimOutcome& outcome);

 private:
  [[nodiscard]] std::vector<std::string> namesakes_of(const Citation& citation) const;
  const absl::StatusOr<Digest>& hash_of(const std::string& path);
  [[nodiscard]] absl::Status check_origin(const std::string& path, const Citation& citation) const;

  std::string ledger_folder_;
  std::vector<std::string> folders_;
  std::vector<std::string> files_;
  std::vector<Digest> accepted_;
  std::map<std::string, std::string> vault_files_;  // By inventory id.
  std::map<std::string, absl::StatusOr<Digest>> hashes_;
};

/// Whether two JSON texts hold the same value, whatever their key order.
[[nodiscard]] bool same_json(const std::string& a, const std::string& b);

/// Ok if the trace at `path` is not a model's own, and shows the value where the citation says.
absl::Status check_trace_citation(const std::string& path, const Citation& citation,
                                  const std::string& value);

/// The node at a JSON Pointer, as JSON; empty if there is none.
[[nodiscard]] std::string json_at(const JsonNode& root, const std::string& pointer);

}  // namespace lockstep
