#include "verify/certify/manifest.h"

#include "base/os/file.h"
#include "evidence/inventory/inventory.h"
#include "evidence/yaml/yaml.h"

namespace lockstep {
namespace {

constexpr int kManifestVersion = 1;

void write_evidence(const Manifest& manifest, JsonWriter& json) {
  json.field("gate_set", manifest.gate_set).field("plan_sha256", manifest.plan_hash.hex());
  json.field("evidence_folder", manifest.evidence_folder).key("evidence").begin_object();
  for (const auto& [gate, files] : manifest.evidence) {
    json.key(gate).begin_object();
    for (const auto& [path, hash] : files) json.field(path, hash.hex());
    json.end_object();
  }
  json.end_object().key("signatures").begin_object();
  for (const auto& [gate, signature] : manifest.signatures) {
    json.key(gate).begin_object().field("signer", signature.signer);
    json.field("signature", signature.text).end_object();
  }
  json.end_object();
}

void read_evidence(const JsonNode& root, Manifest& manifest) {
  manifest.gate_set = root["gate_set"].integer_or(1, 1, manifest.gate_set);
  manifest.plan_hash = digest_of(root["plan_sha256"]);
  manifest.evidence_folder = text_of(root["evidence_folder"]);
  if (!is_plain_relative_path(manifest.evidence_folder)) {
    root["evidence_folder"].fail("expected a folder beside the manifest");
  }
  for (const JsonNode& gate : root["evidence"].required().members()) {
    for (const JsonNode& file : gate.members()) {
      manifest.evidence[gate.key()][file.key()] = digest_of(file);
    }
  }
  for (const JsonNode& gate : root["signatures"].members()) {
    gate.allow_only({"signer", "signature"});
    manifest.signatures[gate.key()] = {text_of(gate["signer"]), text_of(gate["signature"])};
  }
}

}  // namespace

Candidate Candidate::read(const JsonNode& node) {
  node.allow_only({"commit", "package_sha256", "engine"});
  node["engine"].allow_only({"name", "version"});
  return {text_of(node["commit"]), digest_of(node["package_sha256"]),
          text_of(node["engine"]["name"]), text_of(node["engine"]["version"])};
}

std::string Candidate::json() const {
  JsonWriter json;
  json.begin_object().field("commit", commit).field("package_sha256", package_hash.hex());
  json.key("engine").begin_object().field("name", engine_name).field("version", engine_version);
  return json.end_object().end_object().take();
}

judge::Verdict Manifest::verdict() const {
  judge::Verdict whole;
  for (const Gate& gate : gates) {
    whole.add_part(judge::Verdict()
                       .add_evidence(gate.status == GateStatus::pass)
                       .add_finding(gate.status == GateStatus::fail));
  }
  return whole;
}

std::string Manifest::result_of_gates() const {
  const ExitCode code = exit_code();
  return code == ExitCode::passed ? "passed" : code == ExitCode::finding ? "failed" : "open";
}

std::string Manifest::json() const {
  JsonWriter json;
  json.begin_object().field("version", kManifestVersion).key("candidate").raw(candidate.json());
  json.field("result", result).key("gates").begin_object();
  for (const Gate& gate : gates) json.field(gate.name, name_of(gate.status));
  write_evidence(*this, json.end_object().field("limits", limits));
  return json.end_object().take();
}

absl::StatusOr<Manifest> read_manifest(const std::string& path) {
  LOCKSTEP_ASSIGN(const JsonDocument document, load_yaml(path));
  const JsonNode root = document.root();
  root.format_version(kManifestVersion);
  root.allow_only({"version", "candidate", "result", "gates", "limits", "gate_set", "plan_sha256",
                   "evidence_folder", "evidence", "signatures"});
  Manifest manifest{Candidate::read(root["candidate"]), root["result"].string()};
  for (const JsonNode& gate : root["gates"].required().members_as_written()) {
    const std::size_t status = gate.choice({"pass", "partial", "pending", "blocked", "fail"});
    manifest.gates.push_back({gate.key(), static_cast<GateStatus>(status)});
  }
  manifest.limits = root["limits"].required().strings();
  read_evidence(root, manifest);
  LOCKSTEP_TRY(document.status());
  return manifest;
}

absl::Status write_manifest(const std::string& path, const Manifest& manifest) {
  return write_file(path, yaml_from_json(manifest.json()));
}

}  // namespace lockstep
