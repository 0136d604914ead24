#include "verify/claims/derivations.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/text.h"
#include "evidence/claims/formula.h"

namespace lockstep {
namespace {

// Each claim after those that it rests on. Claims in or behind a cycle are left out.
std::vector<std::size_t> derivation_order(const Ledger& ledger) {
  std::vector<std::size_t> order, waiting_for;
  std::vector<std::vector<std::size_t>> dependants(ledger.claims.size());
  for (std::size_t index = 0; index < ledger.claims.size(); ++index) {
    const std::vector<std::size_t>& from = ledger.claims[index].from;
    waiting_for.push_back(from.size());
    if (from.empty()) order.push_back(index);
    for (const std::size_t basis : from) dependants[basis].push_back(index);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::size_t dependant : dependants[order[next]]) {
      if (--waiting_for[dependant] == 0) order.push_back(dependant);
    }
  }
  return order;
}

std::string way_into_cycle(const Ledger& ledger, std::size_t start,
                           const std::vector<bool>& is_grounded) {
  constexpr std::size_t kLongestWay = 20;
  std::string way = ledger.claims[start].id;
  for (std::set<std::size_t> seen; seen.insert(start).second;) {
    if (seen.size() > kLongestWay) return way + " <- ...";
    start = *std::ranges::find_if(ledger.claims[start].from,
                                  [&](std::size_t basis) { return !is_grounded[basis]; });
    way += " <- " + ledger.claims[start].id;
  }
  return way;
}

void check_formulas(const Ledger& ledger, const Claim& claim, ClaimOutcome& outcome) {
  FormulaInputs inputs;
  for (const std::size_t basis : claim.from) {
    std::vector<std::int64_t> values;
    for (const std::string& text : integers_in(ledger.claims[basis].value)) {
      if (!absl::SimpleAtoi(text, &values.emplace_back())) {
        return outcome.faults.push_back(cat(text, " is too large for a formula"));
      }
    }
    inputs[ledger.claims[basis].id] = values;
  }
  const std::vector<std::string> claimed = integers_in(claim.value);
  for (std::size_t index = 0; index < claim.formulas.size(); ++index) {
    const absl::StatusOr<std::int64_t> result = evaluate_formula(claim.formulas[index], inputs);
    if (result.ok() && cat(*result) == claimed[index]) continue;
    outcome.faults.push_back(cat("formula '", excerpt(claim.formulas[index], 80), "': ",
                                 result.ok() ? cat("expected ", claimed[index], ", found ", *result)
                                             : message_of(result.status())));
  }
}

void check_bases(const Ledger& ledger, std::size_t index, std::vector<ClaimOutcome>& outcomes) {
  for (const std::size_t basis : ledger.claims[index].from) {
    const Claim& claim = ledger.claims[basis];
    if (!claim.is_evidence()) {
      outcomes[index].faults.push_back(cat("derived from '", claim.id, "', whose grade is ",
                                           claim.grade(), ", which is not evidence"));
    } else if (!outcomes[basis].faults.empty()) {
      outcomes[index].faults.push_back(cat("derived from '", claim.id, "', which fails"));
    } else if (!outcomes[basis].unchecked.empty()) {
      outcomes[index].unchecked = cat("derived from '", claim.id, "', which is unchecked");
    }
  }
}

int rank_of(const Claim& claim) {
  constexpr int kRanks[] = {6, 5, 4, 3, 1, 0, 0, 0, 2};  // In the order of ClaimClass.
  return claim.blocked.empty() ? kRanks[static_cast<int>(claim.claim_class)] : 0;
}

// Every citation and signature that a claim rests on, through other claims too. A blocked claim's
// citation is never read, so it is known, but cannot be what is new.
std::set<std::string> evidence_of(const Ledger& ledger, std::size_t index, bool with_blocked) {
  std::set<std::string> evidence;
  std::set<std::size_t> seen = {index};
  for (std::vector<std::size_t> open = {index}; !open.empty();) {
    const Claim& claim = ledger.claims[open.back()];
    open.pop_back();
    if (!claim.blocked.empty() && !with_blocked) continue;
    if (claim.citation) evidence.insert(claim.citation->identity());
    if (!claim.signature.empty() && claim.blocked.empty()) evidence.insert(claim.signature);
    for (const std::size_t basis : claim.from) {
      if (seen.insert(basis).second) open.push_back(basis);
    }
  }
  return evidence;
}

// A new id must not hide a rise, so a claim is also known by its constant and by its statement.
std::vector<std::string> names_of(const Claim& claim) {
  std::vector<std::string> names = {"id " + claim.id};
  if (!claim.constant.empty()) names.push_back("constant " + claim.constant);
  names.push_back("statement " + claim.statement);
  return names;
}

std::string rise_between(const Claim& before, const Claim& now) {
  if (rank_of(now) > rank_of(before)) {
    return cat("its grade rose from ", before.grade(), " to ", now.grade());
  }
  if (now.grade() == before.grade() && before.confidence && now.confidence > before.confidence) {
    return cat("its confidence rose from ", *before.confidence, " to ", *now.confidence);
  }
  return "";
}

}  // namespace

void check_derivations(const Ledger& ledger, std::vector<ClaimOutcome>& outcomes) {
  std::vector<bool> is_grounded(ledger.claims.size());
  for (const std::size_t index : derivation_order(ledger)) {
    is_grounded[index] = true;
    const Claim& claim = ledger.claims[index];
    if (!claim.blocked.empty()) continue;
    if (claim.is_evidence()) check_bases(ledger, index, outcomes);
    check_formulas(ledger, claim, outcomes[index]);
  }
  for (std::size_t index = 0; index < ledger.claims.size(); ++index) {
    if (is_grounded[index]) continue;
    outcomes[index].faults.push_back("rests on a cycle: " +
                                     way_into_cycle(ledger, index, is_grounded));
  }
}

void check_rises(const Ledger& ledger, const Ledger& earlier, std::vector<ClaimOutcome>& outcomes) {
  std::map<std::string, std::size_t> known;
  for (std::size_t index = 0; index < earlier.claims.size(); ++index) {
    for (const std::string& name : names_of(earlier.claims[index])) known.emplace(name, index);
  }
  for (std::size_t index = 0; index < ledger.claims.size(); ++index) {
    const std::vector<std::string> names = names_of(ledger.claims[index]);
    const auto name = std::ranges::find_if(names, [&](auto& n) { return known.contains(n); });
    if (name == names.end()) continue;
    const std::size_t before = known.at(*name);
    const std::string rise = rise_between(earlier.claims[before], ledger.claims[index]);
    if (!rise.empty() && std::ranges::includes(evidence_of(earlier, before, true),
                                               evidence_of(ledger, index, false))) {
      outcomes[index].faults.push_back(
          cat(rise, " without new evidence since ", earlier.claims[before].place));
    }
  }
}

}  // namespace lockstep
