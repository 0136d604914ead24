#include "verify/certify/plan.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "evidence/inventory/inventory.h"
#include "evidence/yaml/yaml.h"

namespace lockstep {
namespace {

constexpr int kPlanVersion = 1;

template <class T>
T read_quantity(const JsonNode& node, const char* fallback,
                absl::StatusOr<T> (*parse)(std::string_view)) {
  const absl::StatusOr<T> quantity = parse(node.exists() ? text_of(node) : fallback);
  if (!quantity.ok()) node.fail(message_of(quantity.status()));
  return quantity.value_or(T());
}

const GateKind* kind_of(const JsonNode& gate) {
  const std::string& name = gate.key();
  const auto has_command = [](const JsonNode& settings) {
    return settings.is(JsonNode::Kind::object) &&
           (settings["command"].exists() || settings["blocked"].exists());
  };
  const bool is_all_commands = std::ranges::all_of(one_or_more(gate), has_command);
  // Plans that are older than the built-in gate may have a command of that name.
  if (name == kCheckGate.name && is_all_commands) return &kCommandGate;
  std::vector<std::string> known;
  for (const GateKind* kind : built_in_gates()) {
    if (kind->name == name) return kind;
    known.emplace_back(kind->name);
  }
  for (const std::string_view word : {"human", "accept", "approv", "released", "signed_off"}) {
    if (name.find(word) != std::string::npos) {
      gate.fail(
          cat("'", word, "' suggests a person's verdict: rename it, or start it with human_"));
    }
  }
  if (name.ends_with("_native")) gate.fail("a command cannot show that it ran natively: rename it");
  if (!is_all_commands) {
    gate.fail(cat("has no command, and is not a built-in gate", suggestion(name, known)));
  }
  return &kCommandGate;
}

void read_case(const JsonNode& settings, bool has_own_lockstep, PlannedGate& gate) {
  GateCase& one = gate.cases.emplace_back();
  if (!settings.is(JsonNode::Kind::null)) {
    one.blocked = optional_text_of(settings["blocked"]);
    one.timeout = read_quantity(settings["timeout"], "1h", parse_duration);
    for (const std::string& limit : texts_of(settings["limits"])) gate.limits.push_back(limit);
  }
  if (one.blocked.empty()) one.observe = gate.kind->read(settings, has_own_lockstep);
}

PlannedGate read_gate(const JsonNode& node, bool has_own_lockstep) {
  PlannedGate gate{.name = node.key()};
  if (gate.name.empty() || gate.name.size() > 100 ||
      gate.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    node.fail("a gate's name has only lower-case letters, digits and underscores");
  }
  if (gate.name.starts_with("human_")) {
    if (node.is(JsonNode::Kind::null)) return gate;
    if (node["command"].exists()) node["command"].fail("no command can pass a human gate");
    node.allow_only({"question", "limits"});
    gate.question = optional_text_of(node["question"]);
    gate.limits = texts_of(node["limits"]);
    return gate;
  }
  gate.kind = kind_of(node);
  for (const JsonNode& settings : one_or_more(node)) read_case(settings, has_own_lockstep, gate);
  if (gate.cases.empty()) node.fail("is an empty list");
  return gate;
}

}  // namespace

std::span<const GateKind* const> built_in_gates() {
  static constexpr const GateKind* kKinds[] = {
      &kParserFixturesGate, &kCleanBuildGate,   &kBlankProfileBootGate, &kSaveLoadGate,
      &kCheckGate,          &kReplayGate,       &kTraversalGate,        &kPackageContentsGate,
      &kLinuxNativeGate,    &kWindowsNativeGate};
  return kKinds;
}

absl::StatusOr<Plan> read_plan(const std::string& path) {
  Plan plan;
  LOCKSTEP_ASSIGN(plan.hash, sha256_of_file(path));
  LOCKSTEP_ASSIGN(const JsonDocument document, load_yaml(path));
  const JsonNode root = document.root();
  root.format_version(kPlanVersion);
  root.allow_only({"version", "package", "commit", "engine", "lockstep", "max_unpacked", "tools",
                   "limits", "gates"});
  root["engine"].allow_only({"name", "version"});
  plan.package = optional_text_of(root["package"]);
  plan.commit = optional_text_of(root["commit"]);
  plan.engine_name = text_of(root["engine"]["name"]);
  plan.engine_version = optional_text_of(root["engine"]["version"]);
  plan.lockstep = optional_text_of(root["lockstep"]);
  if (!plan.lockstep.empty() && !is_plain_relative_path(plan.lockstep)) {
    root["lockstep"].fail("expected a path within the package, such as bin/lockstep");
  }
  plan.max_unpacked_bytes = read_quantity(root["max_unpacked"], "4G", parse_size);
  plan.tools = texts_of(root["tools"]);
  plan.limits = texts_of(root["limits"]);
  for (const JsonNode& gate : root["gates"].required().members_as_written()) {
    plan.gates.push_back(read_gate(gate, !plan.lockstep.empty()));
  }
  if (plan.gates.empty()) root["gates"].fail("holds no gate");
  LOCKSTEP_TRY(document.status());
  return plan;
}

}  // namespace lockstep
