#include <algorithm>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "evidence/claims/signature.h"
#include "evidence/inventory/inventory.h"
#include "verify/certify/certify.h"
#include "verify/certify/evidence.h"

namespace lockstep {
namespace {

using Faults = std::vector<std::string>;
using Verdicts = std::map<std::string, GateStatus>;

std::string evidence_folder_of(const VerifyOptions& options, const Manifest& manifest) {
  return path_in(folder_of(options.manifest), manifest.evidence_folder);
}

Statement statement_for(const PlannedGate& gate, GateStatus verdict, const Candidate& candidate) {
  return {"lockstep-gate",
          cat("gate: ", gate.name, "\nquestion: ", json_string(gate.question),
              "\nverdict: ", name_of(verdict), "\npackage_sha256: ", candidate.package_hash.hex(),
              "\ncommit: ", json_string(candidate.commit), "\n")};
}

Inventory listed(const decltype(Manifest::evidence)& evidence) {
  Inventory files;
  for (const auto& [gate, hashes] : evidence) {
    for (const auto& [path, hash] : hashes)
      files.push_back({.path = cat(gate, "/", path), .hash = hash});
  }
  std::ranges::sort(files, {}, &InventoryEntry::path);
  return files;
}

absl::Status check_hashes(const VerifyOptions& options, const Manifest& manifest, Faults& faults) {
  LOCKSTEP_ASSIGN(const Digest package, sha256_of_file(options.package));
  if (package != manifest.candidate.package_hash) {
    faults.push_back(cat(options.package, " is another package: expected SHA-256 ",
                         manifest.candidate.package_hash.hex(), ", found ", package.hex()));
  }
  if (!options.plan.empty()) {
    LOCKSTEP_ASSIGN(const Digest plan, sha256_of_file(options.plan));
    if (plan != manifest.plan_hash)
      faults.push_back(options.plan + " is not the plan that was run");
  }
  const std::string folder = evidence_folder_of(options, manifest);
  if (!is_folder(folder)) {
    faults.push_back("evidence missing: " + folder);
    return absl::OkStatus();
  }
  const absl::StatusOr<Digest> plan = sha256_of_file(path_in(folder, kPlanCopyName));
  if (!plan.ok() || *plan != manifest.plan_hash) {
    faults.push_back(cat("evidence ", plan.ok() ? "changed: " : "missing: ", kPlanCopyName));
  }
  LOCKSTEP_ASSIGN(const auto found, hash_evidence(folder));
  for (const auto& difference : differences_between(listed(manifest.evidence), listed(found))) {
    faults.push_back(cat("evidence ", difference.change, ": ", difference.path));
  }
  return absl::OkStatus();
}

absl::StatusOr<Verdicts> check_signatures(const VerifyOptions& options, const Plan& plan,
                                          const Manifest& manifest, Faults& faults) {
  Verdicts verdicts;
  for (const auto& [name, signature] : manifest.signatures) {
    const auto gate = std::ranges::find(plan.gates, name, &PlannedGate::name);
    const auto stated = std::ranges::find(manifest.gates, name, &Manifest::Gate::name);
    if (gate == plan.gates.end() || !gate->is_human() || stated == manifest.gates.end()) {
      faults.push_back(cat(name, ": has a signature, but is not a human gate"));
      continue;
    }
    if (options.allowed_signers.empty()) {
      return bad_input(cat(options.manifest,
                           ": holds a signature; say whose you trust with "
                           "--allowed-signers"));
    }
    LOCKSTEP_ASSIGN(const auto signer,
                    find_signer(statement_for(*gate, stated->status, manifest.candidate),
                                signature.text, options.allowed_signers));
    if (signer == signature.signer) {
      verdicts[name] = stated->status;
    } else {
      faults.push_back(cat(name, ": the signature is not that of the allowed signer ",
                           signature.signer, " on this gate, verdict and candidate"));
    }
  }
  return verdicts;
}

void compare_with_judged(const Manifest& stated, const Manifest& judged, Faults& faults) {
  for (const Manifest::Gate& gate : judged.gates) {
    const auto found = std::ranges::find(stated.gates, gate.name, &Manifest::Gate::name);
    if (found == stated.gates.end()) {
      faults.push_back(cat(gate.name, ": is in the plan, but not in the manifest"));
    } else if (found->status != gate.status) {
      faults.push_back(cat(gate.name, ": the manifest says ", name_of(found->status),
                           ", but the evidence supports ", name_of(gate.status)));
    }
  }
  for (const Manifest::Gate& gate : stated.gates) {
    if (std::ranges::count(judged.gates, gate.name, &Manifest::Gate::name) != 0) continue;
    faults.push_back(cat(gate.name, ": is in the manifest, but not in the plan"));
  }
  if (stated.result != judged.result) {
    faults.push_back(cat("the manifest misstates the result, which is ", judged.result));
  }
  for (const std::string& limit : judged.limits) {
    if (std::ranges::count(stated.limits, limit) == 0) faults.push_back("limit left out: " + limit);
  }
  for (std::size_t number = 1; const std::string& limit : stated.limits) {
    if (std::ranges::count(judged.limits, limit) == 0) {
      faults.push_back(cat("limit ", number, " follows from neither the plan nor the evidence"));
    }
    ++number;
  }
}

absl::StatusOr<Plan> plan_of(const VerifyOptions& options, const Manifest& manifest) {
  return read_plan(path_in(evidence_folder_of(options, manifest), kPlanCopyName));
}

}  // namespace

absl::StatusOr<Verification> verify_manifest(const VerifyOptions& options) {
  Verification verification;
  auto& [manifest, faults] = verification;
  LOCKSTEP_ASSIGN(manifest, read_manifest(options.manifest));
  LOCKSTEP_TRY(check_hashes(options, manifest, faults));
  if (!faults.empty()) return verification;
  LOCKSTEP_ASSIGN(const Plan plan, plan_of(options, manifest));
  LOCKSTEP_ASSIGN(const Verdicts verdicts, check_signatures(options, plan, manifest, faults));
  Manifest judged = manifest;
  const absl::Status status =
      judge_evidence(plan, evidence_folder_of(options, manifest), verdicts, judged);
  if (status.ok()) {
    compare_with_judged(manifest, judged, faults);
  } else {
    faults.push_back(message_of(status));
  }
  return verification;
}

absl::StatusOr<Manifest> sign_gate(const VerifyOptions& options, const std::string& gate,
                                   GateStatus verdict, const std::string& key) {
  LOCKSTEP_TRY(require_person());
  LOCKSTEP_ASSIGN(Verification verification, verify_manifest(options));
  Manifest& manifest = verification.manifest;
  if (!verification.faults.empty()) {
    return bad_input(cat(options.manifest, ": does not verify: ", verification.faults[0]));
  }
  LOCKSTEP_ASSIGN(const Plan plan, plan_of(options, manifest));
  const auto planned = std::ranges::find(plan.gates, gate, &PlannedGate::name);
  if (planned == plan.gates.end() || !planned->is_human()) {
    return bad_input(cat(options.manifest, ": has no human gate '", gate, "'"));
  }
  if (manifest.signatures.contains(gate)) {
    return bad_input(cat(gate, ": is already signed by ", manifest.signatures[gate].signer));
  }
  LOCKSTEP_ASSIGN(const Signed made,
                  sign_in_person(statement_for(*planned, verdict, manifest.candidate), key,
                                 options.allowed_signers));
  Verdicts verdicts = {{gate, verdict}};
  for (const Manifest::Gate& other : manifest.gates) {
    if (manifest.signatures.contains(other.name)) verdicts[other.name] = other.status;
  }
  manifest.signatures[gate] = {made.signer, made.signature};
  LOCKSTEP_TRY(judge_evidence(plan, evidence_folder_of(options, manifest), verdicts, manifest));
  LOCKSTEP_TRY(write_manifest(options.manifest, manifest));
  return manifest;
}

}  // namespace lockstep
