#include "report/certification/manifest_report.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace lockstep {
namespace {

std::string conclusion_of(const Manifest& manifest) {
  std::vector<std::string> failed, open;
  for (const Manifest::Gate& gate : manifest.gates) {
    if (gate.status == GateStatus::pass) continue;
    (gate.status == GateStatus::fail ? failed : open).push_back(gate.name);
  }
  if (!failed.empty()) return "failed: " + join(failed, ", ");
  if (!open.empty()) return "open: " + join(open, ", ");
  return "passed: every gate of the plan, within the limits above";
}

}  // namespace

std::string manifest_text(const Verification& verification) {
  std::string text;
  const auto line = [&](const auto&... pieces) { text += printable(cat(pieces...)) + "\n"; };
  for (const std::string& fault : verification.faults) line(fault);
  if (!text.empty()) return text + "the manifest does not hold\n";
  const Manifest& manifest = verification.manifest;
  const Candidate& candidate = manifest.candidate;
  line("candidate: ", candidate.engine_name, " ", candidate.engine_version, ", commit ",
       candidate.commit);
  line("package:   ", candidate.package_hash.hex());
  for (const Manifest::Gate& gate : manifest.gates) {
    const std::string_view status = name_of(gate.status);
    const auto signature = manifest.signatures.find(gate.name);
    line("  ", status, std::string(9 - status.size(), ' '), gate.name,
         signature == manifest.signatures.end() ? "" : ", signed by " + signature->second.signer);
  }
  line("limits:");
  for (const std::string& limit : manifest.limits) line("  - ", limit);
  line(conclusion_of(manifest));
  return text;
}

std::string manifest_json(const Verification& verification) {
  JsonWriter json;
  json.begin_object().field("faults", verification.faults).key("manifest");
  json.raw(verification.faults.empty() ? verification.manifest.json() : "null");
  return json.end_object().take() + "\n";
}

}  // namespace lockstep
