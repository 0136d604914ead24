#include "verify/certify/evidence.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "evidence/inventory/inventory.h"
#include "evidence/yaml/yaml.h"
#include "verify/certify/outside_code.h"

namespace lockstep {
namespace {

constexpr int kRecordVersion = 1;
constexpr std::size_t kMostReasons = 20;

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

Judgement judge_cases(const PlannedGate& gate, const JsonNode& record, const Digest& package) {
  const std::vector<JsonNode> cases = record["cases"].items();
  if (cases.size() != gate.cases.size()) record["cases"].fail("are not those of the plan");
  Judgement whole;
  GateStatus best = GateStatus::fail;
  for (const JsonNode& observed : cases) {
    const Judgement one = judge_case(*gate.kind, observed, package);
    best = std::min(best, one.status());
    whole.worst = std::max(whole.worst, one.status());
    whole.has_evidence |= one.has_evidence;
    append(whole.reasons, one.reasons);
    append(whole.limits, one.limits);
  }
  if (whole.worst != GateStatus::fail && whole.worst != best) whole.worst = GateStatus::partial;
  return whole;
}

absl::StatusOr<Judgement> judge_record(const PlannedGate& gate, const std::string& folder,
                                       const Manifest& manifest) {
  LOCKSTEP_ASSIGN(const JsonDocument document,
                  JsonDocument::load(cat(folder, "/", gate.name, "/", kRecordName)));
  const JsonNode record = document.root();
  record.format_version(kRecordVersion);
  if (record["gate"].string() != gate.name) record["gate"].fail("is another gate");
  if (Candidate::read(record["candidate"]) != manifest.candidate) {
    record["candidate"].fail("is another candidate");
  }
  if (digest_of(record["plan_sha256"]) != manifest.plan_hash) {
    record["plan_sha256"].fail("is another plan");
  }
  Judgement judgement;
  const std::vector<std::string> changed = record["changed"].required().strings();
  if (record["skipped"].boolean()) {
    judgement.lower(GateStatus::pending, "it was not run");
  } else if (!changed.empty()) {
    judgement.lower(GateStatus::fail,
                    "it altered the package: " + excerpt(join(changed, ", "), 200));
  } else {
    judgement = judge_cases(gate, record, manifest.candidate.package_hash);
  }
  LOCKSTEP_TRY(document.status());
  return judgement;
}

Judgement judge_human(const PlannedGate& gate, const std::map<std::string, GateStatus>& verdicts) {
  const auto verdict = verdicts.find(gate.name);
  if (verdict == verdicts.end()) return {GateStatus::pending, {"no person has signed it"}};
  if (verdict->second == GateStatus::pass) return {.has_evidence = true};
  return {verdict->second, {"a person signed that verdict"}};
}

// The wording is part of the format: verification looks for these very lines.
void add_limit(std::string_view text, Manifest& manifest) {
  std::string limit = printable(text);
  if (std::ranges::count(manifest.limits, limit) == 0) manifest.limits.push_back(std::move(limit));
}

void add_gate(const PlannedGate& gate, Judgement judgement, Manifest& manifest) {
  manifest.gates.push_back({gate.name, judgement.status()});
  if (judgement.reasons.size() > kMostReasons) {
    judgement.reasons[kMostReasons] = cat("and ", judgement.reasons.size() - kMostReasons, " more");
    judgement.reasons.resize(kMostReasons + 1);
  }
  for (const std::string& reason : judgement.reasons) {
    add_limit(cat(gate.name, " (", name_of(judgement.status()), "): ", reason), manifest);
  }
  append(judgement.limits, gate.limits);
  for (const std::string& limit : judgement.limits)
    add_limit(cat(gate.name, ": ", limit), manifest);
}

void add_omissions(const Plan& plan, Manifest& manifest) {
  std::vector<std::string> omitted;
  for (const GateKind* kind : built_in_gates()) {
    if (kind == &kCheckGate && manifest.gate_set < 2) continue;
    if (std::ranges::count(plan.gates, kind, &PlannedGate::kind) == 0)
      omitted.emplace_back(kind->name);
  }
  if (!omitted.empty()) add_limit("not in the plan: " + join(omitted, ", "), manifest);
  if (std::ranges::none_of(plan.gates, &PlannedGate::is_human)) {
    add_limit("the plan has no human gate, so no person has judged this candidate", manifest);
  }
  if (std::ranges::none_of(manifest.gates, [](const Manifest::Gate& gate) {
        return gate.name == kCleanBuildGate.name && gate.status == GateStatus::pass;
      })) {
    add_limit("nothing shows that the package was built from the commit", manifest);
  }
}

}  // namespace

std::string GateRecord::json(const std::string& gate, const Manifest& manifest) const {
  JsonWriter json;
  json.begin_object().field("version", kRecordVersion).field("gate", gate);
  json.key("candidate").raw(manifest.candidate.json());
  json.field("plan_sha256", manifest.plan_hash.hex());
  json.field("skipped", was_skipped).field("changed", changed);
  json.key("cases").raw(cat("[\n", join(cases, ",\n"), "\n]"));
  return json.end_object().take() + "\n";
}

absl::StatusOr<decltype(Manifest::evidence)> hash_evidence(const std::string& folder) {
  LOCKSTEP_ASSIGN(const Inventory content, survey_folder(folder));
  decltype(Manifest::evidence) hashes;
  for (const InventoryEntry& entry : content) {
    if (entry.kind == InventoryEntry::Kind::folder || entry.path == kPlanCopyName) continue;
    const std::string path = printable(entry.path);
    const std::size_t slash = path.find('/');
    hashes[slash == std::string::npos ? "." : path.substr(0, slash)][path.substr(slash + 1)] =
        entry.kind == InventoryEntry::Kind::file ? entry.hash : sha256("link " + entry.target);
  }
  return hashes;
}

Judgement judge_case(const GateKind& kind, const JsonNode& observed, const Digest& package) {
  if (observed["blocked"].exists()) return {GateStatus::blocked, {observed["blocked"].string()}};
  if (observed["error"].exists()) return {GateStatus::fail, {observed["error"].string()}};
  Judgement judgement;
  kind.judge(observed, package, judgement);
  judge_caveats(observed, observed["runtime"].string_or("its runtime"), judgement);
  judge_outside_files(observed, judgement);
  if (observed["hider"].exists()) {
    judgement.lower(GateStatus::partial,
                    cat("its command could hide a failure with ", observed["hider"].string(),
                        "; give each step a line of its own, or use a script"));
  }
  return judgement;
}

absl::Status judge_evidence(const Plan& plan, const std::string& folder,
                            const std::map<std::string, GateStatus>& verdicts, Manifest& manifest) {
  manifest.gates.clear();
  manifest.limits.clear();
  for (const std::string& limit : plan.limits) add_limit(limit, manifest);
  for (const PlannedGate& gate : plan.gates) {
    LOCKSTEP_ASSIGN(const Judgement judgement, gate.is_human()
                                                   ? judge_human(gate, verdicts)
                                                   : judge_record(gate, folder, manifest));
    add_gate(gate, judgement, manifest);
  }
  add_omissions(plan, manifest);
  manifest.result = manifest.result_of_gates();
  return absl::OkStatus();
}

}  // namespace lockstep
