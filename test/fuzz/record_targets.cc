// What traversal and certification store.
#include "base/cat.h"
#include "base/check.h"
#include "evidence/claims/formula.h"
#include "evidence/claims/ledger.h"
#include "evidence/inventory/inventory.h"
#include "evidence/yaml/yaml.h"
#include "test/fuzz/target.h"
#include "traverse/findings_baseline.h"
#include "traverse/search/checkpoint_manifest.h"
#include "verify/certify/manifest.h"
#include "verify/certify/plan.h"

namespace lockstep::fuzz {
namespace {

// The input lacks the closing checksum, so that changes get past it.
absl::Status parse_checkpoint(std::string_view input) {
  const std::string sealed = cat(input, absl::Hex(hash_bytes(input), absl::kZeroPad16));
  LOCKSTEP_ASSIGN(const CheckpointManifest manifest, CheckpointManifest::parse(sealed));
  LOCKSTEP_CHECK(CheckpointManifest::parse(manifest.bytes()).value().bytes() == manifest.bytes());
  return {};
}

absl::Status parse_findings_baseline(std::string_view input) {
  LOCKSTEP_ASSIGN(const FindingsBaseline baseline, FindingsBaseline::load(as_file(input)));
  LOCKSTEP_CHECK(FindingsBaseline::load(as_file(baseline.text())).value().text() ==
                 baseline.text());
  return {};
}

absl::Status parse_inventory(std::string_view input) {
  LOCKSTEP_ASSIGN(const Inventory inventory, read_inventory(as_file(input)));
  LOCKSTEP_CHECK(read_inventory(as_file(inventory_json(inventory))).value() == inventory);
  return {};
}

absl::Status parse_manifest(std::string_view input) {
  LOCKSTEP_ASSIGN(const Manifest manifest, read_manifest(as_file(input)));
  LOCKSTEP_CHECK(read_manifest(as_file(yaml_from_json(manifest.json()))).value().json() ==
                 manifest.json());
  return {};
}

}  // namespace

void add_record_targets(Targets& targets) {
  targets["checkpoint"] = parse_checkpoint;
  targets["findings-baseline"] = parse_findings_baseline;
  targets["inventory"] = parse_inventory;
  targets["manifest"] = parse_manifest;
  targets["ledger"] = [](auto input) { return read_ledger(as_file(input)).status(); };
  targets["plan"] = [](auto input) { return read_plan(as_file(input)).status(); };
  targets["formula"] = [](auto input) {
    return evaluate_formula(input, {{"low", {INT64_MIN}}, {"pair", {-1, INT64_MAX}}}).status();
  };
}

}  // namespace lockstep::fuzz
