#include "verify/claims/claim_check.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/os/file.h"
#include "base/text.h"
#include "evidence/claims/signature.h"
#include "oracle/model/compiled_game.h"
#include "replay/judge/verdict.h"
#include "verify/claims/citations.h"
#include "verify/claims/derivations.h"

namespace lockstep {
namespace {

// A built-in game's description needs no media, so its constants are checked on any machine.
absl::StatusOr<GameDescription> describe_model(const std::string& model, const Ledger& ledger,
                                               const ClaimOptions& options) {
  if (model.empty()) return GameDescription();
  std::vector<std::string> names;
  for (const lockstep_game* game : options.built_in) {
    LOCKSTEP_ASSIGN(GameDescription description, GameDescription::parse(game->description, model));
    if (description.game == model) return description;
    names.push_back(description.game);
  }
  if (options.model.empty()) {
    return bad_input(cat(ledger.model_place, ": '", model,
                         "' is not built in; name a plug-in with --model",
                         suggestion(model, names)));
  }
  if (!path_exists(model)) {
    return bad_input(cat("--model: '", model, "' is neither a plug-in nor a built-in game",
                         suggestion(model, names)));
  }
  const auto file = std::ranges::find_if_not(options.media, is_folder);
  LOCKSTEP_ASSIGN(const auto plugin,
                  CompiledGame::open_plugin(model, file == options.media.end() ? "" : *file));
  return plugin->description();
}

// A model reads the original's data. Its rules are in a program, which the oracle's profile pins.
absl::StatusOr<MediaRule> originals_of(const GameDescription& model, const Ledger& ledger) {
  MediaRule rule = model.media.value_or(MediaRule());
  if (ledger.profile.empty()) return rule;
  const std::string path = path_in(folder_of(ledger.path), ledger.profile);
  LOCKSTEP_ASSIGN(const JsonDocument profile, JsonDocument::load(path));
  const MediaRule program = MediaRule::read(profile.root()["program"].required(), folder_of(path));
  LOCKSTEP_TRY(profile.status());
  rule.accepted.insert(rule.accepted.end(), program.accepted.begin(), program.accepted.end());
  rule.places.insert(rule.places.end(), program.places.begin(), program.places.end());
  return rule;
}

void check_constant(const Claim& claim, const GameDescription& model, ClaimOutcome& outcome) {
  if (claim.constant.empty()) return;
  const auto constant = std::ranges::find(model.constants, claim.constant, &Constant::name);
  if (model.game.empty()) {
    outcome.unchecked = "it covers a constant, but no model is named; use --model";
  } else if (constant == model.constants.end()) {
    outcome.faults.push_back(cat(model.game, " declares no constant '", claim.constant, "'"));
  } else if (!same_json(constant->value, claim.value)) {
    outcome.faults.push_back(cat("the claim says ", excerpt(claim.value, 80), ", but ", model.game,
                                 " has ", claim.constant, " = ", excerpt(constant->value, 80)));
  }
}

Statement statement_of(const Claim& claim) {
  return {"lockstep-claim",
          cat("claim: ", json_string(claim.id), "\nstatement: ", json_string(claim.statement), "\n",
              claim.value.empty() ? "" : cat("value: ", claim.value, "\n"),
              claim.citation ? cat("source_hash: ", claim.citation->hash.hex(), "\n") : "")};
}

absl::StatusOr<std::string> signers_file(const Ledger& ledger, const ClaimOptions& options) {
  if (!options.allowed_signers.empty()) return options.allowed_signers;
  if (ledger.allowed_signers.empty()) {
    return bad_input("no allowed signers are named, in the ledger or by --allowed-signers");
  }
  return path_in(folder_of(ledger.path), ledger.allowed_signers);
}

absl::Status check_verdict(const Claim& claim, const Ledger& ledger, const ClaimOptions& options) {
  const std::string path = path_in(folder_of(ledger.path), claim.signature);
  if (!path_exists(path)) return bad_input(cat("nobody has signed it: there is no ", path));
  LOCKSTEP_ASSIGN(const std::string signature, read_text(path));
  LOCKSTEP_ASSIGN(const std::string signers, signers_file(ledger, options));
  LOCKSTEP_ASSIGN(const auto signer, find_signer(statement_of(claim), signature, signers));
  if (signer) return absl::OkStatus();
  return bad_input(cat(path, " is not an allowed signer's signature of this claim"));
}

}  // namespace

ExitCode ClaimsReport::exit_code() const {
  judge::Verdict verdict;
  verdict.add_finding(!uncovered.empty());
  for (std::size_t at = 0; at < outcomes.size(); ++at) {
    const ClaimOutcome& outcome = outcomes[at];
    // A blocked claim is no evidence, so a ledger that holds only those does not pass.
    if (outcome.holds() && !ledger.claims[at].blocked.empty()) continue;
    verdict.add_part(
        judge::Verdict().add_evidence(outcome.holds()).add_finding(!outcome.faults.empty()));
  }
  return verdict.exit_code();
}

absl::StatusOr<ClaimsReport> check_claims(const ClaimOptions& options) {
  ClaimsReport report;
  LOCKSTEP_ASSIGN(report.ledger, read_ledger(options.ledger));
  const Ledger& ledger = report.ledger;
  report.model = options.model.empty() ? ledger.model : options.model;
  LOCKSTEP_ASSIGN(const GameDescription model, describe_model(report.model, ledger, options));
  LOCKSTEP_ASSIGN(const MediaRule originals, originals_of(model, ledger));
  LOCKSTEP_ASSIGN(CitationChecker citations,
                  CitationChecker::open(folder_of(ledger.path), options.media, originals));
  for (const Claim& claim : ledger.claims) {
    ClaimOutcome& outcome = report.outcomes.emplace_back();
    check_constant(claim, model, outcome);
    if (!claim.blocked.empty()) continue;
    if (claim.citation) citations.check(*claim.citation, claim.value, outcome);
    if (claim.claim_class != ClaimClass::human_verdict) continue;
    const absl::Status verdict = check_verdict(claim, ledger, options);
    if (!verdict.ok()) outcome.faults.push_back(message_of(verdict));
  }
  if (!options.since.empty()) {
    LOCKSTEP_ASSIGN(const Ledger earlier, read_ledger(options.since));
    check_rises(ledger, earlier, report.outcomes);
  }
  check_derivations(ledger, report.outcomes);
  report.constants = model.constants.size();
  for (const Constant& constant : model.constants) {
    if (std::ranges::count(ledger.claims, constant.name, &Claim::constant) == 0) {
      report.uncovered.push_back(constant.name);
    }
  }
  return report;
}

absl::StatusOr<std::string> sign_claim(const ClaimOptions& options, const std::string& id,
                                       const std::string& key) {
  LOCKSTEP_TRY(require_person());
  LOCKSTEP_ASSIGN(const Ledger ledger, read_ledger(options.ledger));
  const auto claim = std::ranges::find(ledger.claims, id, &Claim::id);
  if (claim == ledger.claims.end() || claim->grade() != "human_verdict") {
    return bad_input(cat(ledger.path, ": has no human_verdict with the id '", id, "'"));
  }
  const std::string path = path_in(folder_of(ledger.path), claim->signature);
  if (path_exists(path)) return bad_input(cat(path, ": already exists; remove it to sign again"));
  LOCKSTEP_ASSIGN(const std::string signers, signers_file(ledger, options));
  LOCKSTEP_ASSIGN(const Signed made, sign_in_person(statement_of(*claim), key, signers));
  LOCKSTEP_TRY(write_file(path, made.signature));
  return made.signer;
}

}  // namespace lockstep
