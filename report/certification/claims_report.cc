#include "report/certification/claims_report.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace lockstep {
namespace {

std::string_view status_of_claim(const Claim& claim, const ClaimOutcome& outcome) {
  if (!outcome.faults.empty()) return "failed";
  if (!outcome.unchecked.empty()) return "unchecked";
  if (!claim.blocked.empty()) return "blocked";
  return claim.is_evidence() || !claim.signature.empty() ? "verified" : "stated";
}

struct GradeCount {
  std::string_view grade;
  std::size_t claims = 0;
};

// A claim whose evidence does not hold is not counted under the class that it asks for.
std::vector<GradeCount> count_grades(const ClaimsReport& report) {
  std::vector<GradeCount> counts(kClaimClassNames.size());
  std::ranges::transform(kClaimClassNames, counts.begin(), [](auto n) { return GradeCount{n}; });
  counts.insert(counts.end(), {{"blocked"}, {"unchecked"}, {"failed"}});
  for (std::size_t index = 0; const Claim& claim : report.ledger.claims) {
    const ClaimOutcome& outcome = report.outcomes[index++];
    const std::string_view grade =
        outcome.holds() ? claim.grade() : status_of_claim(claim, outcome);
    ++std::ranges::find(counts, grade, &GradeCount::grade)->claims;
  }
  return counts;
}

std::size_t count_parity(const ClaimsReport& report) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < report.outcomes.size(); ++index) {
    count += report.supports_parity(index);
  }
  return count;
}

}  // namespace

std::string claims_text(const ClaimsReport& report) {
  std::string text;
  const auto line = [&](const auto&... pieces) { text += printable(cat(pieces...)) + "\n"; };
  for (std::size_t index = 0; const Claim& claim : report.ledger.claims) {
    const ClaimOutcome& outcome = report.outcomes[index++];
    for (const std::string& fault : outcome.faults) line(claim.place, ": ", claim.id, ": ", fault);
    if (!outcome.unchecked.empty()) line("unchecked: ", claim.id, ": ", outcome.unchecked);
    if (!claim.blocked.empty()) line("blocked: ", claim.id, ": ", claim.blocked);
  }
  for (const std::string& name : report.uncovered) line("no claim covers the constant ", name);
  const std::size_t total = report.outcomes.size();
  line(report.ledger.path, ": ", counted(total, "claim"), ", of which ", count_parity(report),
       " can support a parity statement");
  for (const auto& [grade, claims] : count_grades(report)) {
    if (claims == 0) continue;
    line(absl::StrFormat("  %-14s%5d %5.1f%%", std::string(grade), claims, 100.0 * claims / total));
  }
  if (!report.model.empty()) {
    line(report.model, ": ", report.constants - report.uncovered.size(), " of ",
         counted(report.constants, "declared constant"), " covered");
  }
  return text;
}

std::string claims_json(const ClaimsReport& report) {
  JsonWriter json;
  json.begin_object().field("ledger", report.ledger.path).key("grades").begin_object();
  for (const auto& [grade, claims] : count_grades(report)) json.field(grade, claims);
  json.end_object().field("constants", report.constants).field("uncovered", report.uncovered);
  json.key("claims").begin_array();
  for (std::size_t index = 0; const Claim& claim : report.ledger.claims) {
    const ClaimOutcome& outcome = report.outcomes[index];
    json.begin_object().field("id", claim.id).field("grade", claim.grade());
    json.field("status", status_of_claim(claim, outcome));
    json.field("supports_parity", report.supports_parity(index++));
    json.field("faults", outcome.faults).end_object();
  }
  return json.end_array().end_object().take() + "\n";
}

}  // namespace lockstep
