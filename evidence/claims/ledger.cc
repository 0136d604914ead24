#include "evidence/claims/ledger.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/text.h"
#include "evidence/yaml/yaml.h"

namespace lockstep {
namespace {

constexpr int kLedgerVersion = 1;

using ClaimIndex = std::map<std::string, std::size_t>;
using Keys = std::initializer_list<std::string_view>;

void require(const JsonNode& node, Keys keys, std::string_view who) {
  for (const std::string_view key : keys) {
    if (!node[key].exists()) node[key].fail(cat("is missing, and ", who, " needs it"));
  }
}

// A key that nothing would check must not look like evidence.
void forbid(const JsonNode& node, Keys keys, std::string_view who) {
  for (const std::string_view key : keys) {
    if (node[key].exists()) node[key].fail(cat("has no meaning for ", who));
  }
}

IntegerType read_type(const JsonNode& node) {
  if (!node.exists()) return {};
  const std::size_t index = node.choice({"u8", "s8", "u16le", "s16le", "u16be", "s16be", "u24le",
                                         "s24le", "u24be", "s24be", "u32le", "s32le", "u32be",
                                         "s32be", "u64le", "s64le", "u64be", "s64be"});
  constexpr unsigned kBytes[] = {1, 2, 3, 4, 8};
  return {kBytes[(index + 2) / 4], index % 2 == 1, index >= 2 && index % 4 < 2};
}

void read_byte_places(const JsonNode& node, Citation& citation) {
  citation.type = read_type(node["type"]);
  const std::size_t count = integers_in(node["value"].json()).size();
  if (count == 0) node["value"].fail("expected an integer or a list of integers");
  for (const JsonNode& offset : one_or_more(node["offset"])) {
    citation.offsets.push_back(static_cast<std::uint64_t>(offset.integer(0, INT64_MAX / 2)));
  }
  if (node["offset"].is(JsonNode::Kind::array)) {
    if (citation.offsets.size() != count) node["offset"].fail("needs one offset for each value");
    return;
  }
  while (citation.offsets.size() < count) {
    citation.offsets.push_back(citation.offsets.back() + citation.type.bytes);
  }
}

void read_ticks(const JsonNode& node, Citation& citation) {
  const std::vector<JsonNode> ticks = node.items();
  if (ticks.size() == 2) {
    citation.tick = ticks[0].unsigned_integer();
    citation.last_tick = ticks[1].unsigned_integer();
  }
  if (citation.tick >= citation.last_tick) node.fail("expected a first tick and a later one");
}

Citation read_citation(const JsonNode& node) {
  using enum Citation::Kind;
  require(node, {"source_path", "source_hash"}, "a citation");
  Citation citation{.path = text_of(node["source_path"]), .hash = digest_of(node["source_hash"])};
  citation.scenario = optional_text_of(node["scenario"]);
  citation.event = optional_text_of(node["event"]);
  citation.field = node["field"].string_or("");
  if (!citation.field.empty() && citation.field[0] != '/') {
    node["field"].fail("expected a JSON Pointer, such as /ball/x");
  }
  if (node["offset"].exists()) {
    citation.kind = bytes;
    forbid(node, {"tick", "ticks", "field", "event"}, "a citation of bytes");
    read_byte_places(node, citation);
  } else if (node["tick"].exists()) {
    citation.kind = citation.event.empty() ? state : event;
    forbid(node, {"ticks"}, "a citation of one tick");
    require(node, {"scenario", "field", "value"}, "a citation of a trace");
    citation.tick = node["tick"].unsigned_integer();
  } else if (node["ticks"].exists()) {
    citation.kind = rate;
    require(node, {"scenario", "field"}, "a citation of a trace");
    static_cast<void>(node["value"].integer());
    read_ticks(node["ticks"], citation);
  } else if (node["field"].exists()) {
    citation.kind = result;
    require(node, {"value"}, "a citation of a result");
  }
  if (citation.kind != bytes) forbid(node, {"type"}, "a citation without an offset");
  if (citation.kind != event) forbid(node, {"event"}, "a citation without a tick");
  return citation;
}

std::optional<double> read_confidence(const JsonNode& node) {
  if (!node.exists()) return std::nullopt;
  const std::string text = text_of(node);
  double share = text == "low" ? 0.25 : text == "medium" ? 0.5 : text == "high" ? 0.75 : -1;
  if ((share < 0 && !absl::SimpleAtod(text, &share)) || !(share >= 0 && share <= 1)) {
    node.fail("expected low, medium, high or a number from 0 to 1");
  }
  return share;
}

// A reason excuses a claim from its evidence, so a mere yes or no must not be taken for one.
std::string read_blocking_reason(const JsonNode& node) {
  if (!node.exists()) return "";
  constexpr std::array kAnswers = {
      "yes",        "true",      "on",      "blocked",   "no",       "false",     "off", "not",
      "nope",       "never",     "none",    "null",      "nil",      "na",        "nan", "inf",
      "notblocked", "unblocked", "nothing", "undefined", "nolonger", "notanymore"};
  std::string letters = node.is(JsonNode::Kind::string) ? absl::AsciiStrToLower(node.string()) : "";
  std::erase_if(letters, [](unsigned char c) { return c < 0x80 && !absl::ascii_isalpha(c); });
  if (letters.size() < 2 || std::ranges::count(kAnswers, letters) != 0) {
    node.fail(
        "expected the reason why the claim cannot be checked; leave the key out if it can be");
  }
  return text_of(node);
}

void require_what_class_needs(const JsonNode& node, const Claim& claim) {
  const std::string who = cat("a claim of class ", claim.grade());
  switch (claim.claim_class) {
    case ClaimClass::source:
      return require(node, {"source_path", "source_hash", "offset", "value"}, who);
    case ClaimClass::observed:
      return require(node, {"source_path", "source_hash", "scenario", "tick"}, who);
    case ClaimClass::measured:
      forbid(node, {"offset"}, who);
      return require(node, {"procedure", "units", "source_path", "source_hash", "field"}, who);
    case ClaimClass::derived:
      if (claim.from.empty()) node["from"].fail(cat("is missing or empty, and ", who, " needs it"));
      return require(node, {"value", "formula"}, who);
    case ClaimClass::inferred:
      return require(node, {"confidence"}, who);
    case ClaimClass::hypothesis:
      return require(node, {"test"}, who);
    case ClaimClass::design:
      return;
    case ClaimClass::compatibility:
      return require(node, {"reason"}, who);
    case ClaimClass::human_verdict:
      return require(node, {"signature"}, who);
  }
}

void read_derivation(const JsonNode& node, const ClaimIndex& index, Claim& claim) {
  for (const JsonNode& name : one_or_more(node["from"])) {
    if (const auto found = index.find(text_of(name)); found != index.end()) {
      claim.from.push_back(found->second);
    } else {
      name.fail(cat("no claim has the id '", excerpt(text_of(name), 60), "'"));
    }
  }
  claim.formulas = texts_of(node["formula"]);
  if (node["formula"].exists() &&
      (claim.formulas.empty() || claim.formulas.size() != integers_in(claim.value).size())) {
    node["formula"].fail("needs a value of integers, and one formula for each");
  }
}

Claim read_claim(const JsonNode& node, const ClaimIndex& index) {
  node.allow_only({"id",     "class",   "statement", "blocked",     "constant",    "value",
                   "units",  "note",    "test",      "confidence",  "procedure",   "reason",
                   "from",   "formula", "signature", "source_path", "source_hash", "scenario",
                   "offset", "type",    "tick",      "ticks",       "field",       "event"});
  Claim claim{.id = text_of(node["id"]), .place = node.place()};
  const std::vector<std::string> classes(kClaimClassNames.begin(), kClaimClassNames.end());
  claim.claim_class = static_cast<ClaimClass>(node["class"].choice(classes));
  claim.statement = text_of(node["statement"]);
  claim.blocked = read_blocking_reason(node["blocked"]);
  claim.constant = optional_text_of(node["constant"]);
  claim.value = node["value"].json();
  claim.confidence = read_confidence(node["confidence"]);
  claim.signature = optional_text_of(node["signature"]);
  for (const char* prose : {"units", "note", "test", "procedure", "reason"}) {
    static_cast<void>(optional_text_of(node[prose]));
  }
  if (!claim.constant.empty()) require(node, {"value"}, "a claim that covers a constant");
  if (claim.claim_class != ClaimClass::human_verdict) forbid(node, {"signature"}, "this class");
  read_derivation(node, index, claim);
  if (claim.blocked.empty()) require_what_class_needs(node, claim);
  const auto has = [&](std::string_view key) { return node[key].exists(); };
  if (std::ranges::any_of(
          Keys{"source_path", "source_hash", "offset", "type", "tick", "ticks", "field", "event"},
          has)) {
    claim.citation = read_citation(node);
  }
  return claim;
}

}  // namespace

std::string Citation::identity() const {
  const auto ordered = [](std::vector<std::uint64_t> places) {
    std::ranges::sort(places);
    return places;
  };
  // Only a trace is searched for its scenario, so elsewhere a new one is no new evidence.
  return cat(hash.hex(), " ", absl::StrJoin(ordered(offsets), ","), " ",
             is_of_a_trace() ? scenario : "", " ", tick, " ", last_tick, " ", event, " ", field);
}

std::string_view Claim::grade() const {
  return blocked.empty() ? kClaimClassNames[static_cast<std::size_t>(claim_class)] : "blocked";
}

std::vector<std::string> integers_in(std::string_view json) {
  if (json.find_first_not_of("[],-0123456789") != std::string_view::npos) return {};
  return absl::StrSplit(std::string(json), absl::ByAnyChar("[],"), absl::SkipEmpty());
}

absl::StatusOr<Ledger> read_ledger(const std::string& path) {
  LOCKSTEP_ASSIGN(const JsonDocument document, load_yaml(path));
  const JsonNode root = document.root();
  root.format_version(kLedgerVersion);
  root.allow_only({"version", "model", "allowed_signers", "profile", "claims"});
  Ledger ledger{path, optional_text_of(root["model"]), optional_text_of(root["allowed_signers"]),
                optional_text_of(root["profile"]), root["model"].place()};
  const std::vector<JsonNode> nodes = root["claims"].required().items();
  if (nodes.empty()) root["claims"].fail("holds no claim");
  ClaimIndex index;
  for (const JsonNode& node : nodes) {
    if (!index.emplace(text_of(node["id"]), index.size()).second) {
      node["id"].fail("an earlier claim has this id");
    }
  }
  LOCKSTEP_TRY(document.status());
  for (const JsonNode& node : nodes) ledger.claims.push_back(read_claim(node, index));
  LOCKSTEP_TRY(document.status());
  return ledger;
}

}  // namespace lockstep
