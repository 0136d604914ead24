#include "verify/claims/citations.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "evidence/inventory/vault.h"
#include "evidence/yaml/yaml.h"
#include "replay/trace/trace_reader.h"

namespace lockstep {
namespace {

std::string decoded(const unsigned char* bytes, const IntegerType& type) {
  std::uint64_t bits = 0;
  for (unsigned at = 0; at < type.bytes; ++at) {
    bits = bits << 8 | bytes[type.is_big_endian ? at : type.bytes - 1 - at];
  }
  const unsigned spare = 64 - 8 * type.bytes;
  return type.is_signed ? cat(static_cast<std::int64_t>(bits << spare) >> spare) : cat(bits);
}

absl::Status check_bytes(const std::string& path, const Citation& citation,
                         const std::string& value) {
  LOCKSTEP_ASSIGN(const Descriptor file, Descriptor::open(path));
  const std::vector<std::string> claimed = integers_in(value);
  for (std::size_t index = 0; const std::uint64_t offset : citation.offsets) {
    const std::string place = cat(path, ": offset 0x", absl::Hex(offset));
    if (offset > file.size() || citation.type.bytes > file.size() - offset) {
      return bad_input(cat(place, ": past the end of the file"));
    }
    unsigned char bytes[8] = {};
    LOCKSTEP_TRY(file.seek(offset, path));
    LOCKSTEP_TRY(read_most(file.get(), {reinterpret_cast<char*>(bytes), citation.type.bytes}, path)
                     .status());
    const std::string found = decoded(bytes, citation.type);
    if (found != claimed[index]) {
      return bad_input(cat(place, ": expected ", claimed[index], ", found ", found));
    }
    ++index;
  }
  return absl::OkStatus();
}

absl::Status check_result(const std::string& path, const Citation& citation,
                          const std::string& value) {
  LOCKSTEP_ASSIGN(const JsonDocument results, load_yaml(path));
  const std::string found = json_at(results.root(), citation.field);
  if (same_json(found, value)) return absl::OkStatus();
  return bad_input(cat(path, ": ", citation.field, ": expected ", excerpt(value, 80), ", found ",
                       found.empty() ? "nothing" : excerpt(found, 80)));
}

absl::Status check_content(const std::string& path, const Citation& citation,
                           const std::string& value) {
  if (citation.kind == Citation::Kind::file) return absl::OkStatus();
  if (citation.kind == Citation::Kind::bytes) return check_bytes(path, citation, value);
  if (citation.kind == Citation::Kind::result) return check_result(path, citation, value);
  return check_trace_citation(path, citation, value);
}

// Not canonical_json, which refuses the fractions that a measurement may have.
void normalise(JsonValue& value) {
  if (value.kind == JsonValue::Kind::object) std::ranges::sort(value.children, {}, &JsonValue::key);
  for (JsonValue& child : value.children) normalise(child);
  if (value.kind == JsonValue::Kind::fraction &&
      value.text.find_first_of("eE") == std::string::npos) {
    value.text.erase(value.text.find_last_not_of('0') + 1);
    if (value.text.ends_with('.')) value.text.pop_back();
  }
}

std::string normal_json(const std::string& json) {
  absl::StatusOr<JsonValue> value = parse_json(json, "JSON");
  if (!value.ok()) return json;
  normalise(*value);
  return JsonDocument(*std::move(value), "JSON").root().json();
}

}  // namespace

bool same_json(const std::string& a, const std::string& b) {
  return a == b || normal_json(a) == normal_json(b);
}

std::string json_at(const JsonNode& root, const std::string& pointer) {
  JsonNode node = root;
  const std::vector<std::string> tokens = absl::StrSplit(pointer, '/');
  for (const std::string& token : std::span(tokens).subspan(1)) {
    if (node.is(JsonNode::Kind::array)) {
      const std::vector<JsonNode> items = node.items();
      std::size_t index = 0;
      if (!absl::SimpleAtoi(token, &index) || index >= items.size()) return "";
      node = items[index];
    } else {
      node = node[absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}})];
    }
  }
  return node.json();
}

absl::StatusOr<CitationChecker> CitationChecker::open(const std::string& ledger_folder,
                                                      const std::vector<std::string>& media,
                                                      const MediaRule& rule) {
  CitationChecker checker;
  checker.ledger_folder_ = ledger_folder;
  for (const std::string& place : media) {
    if (!path_exists(place)) return errno_failure(place);
    if (!is_vault(place)) {
      (is_folder(place) ? checker.folders_ : checker.files_).push_back(place);
      continue;
    }
    LOCKSTEP_ASSIGN(const Inventory inventory, read_vault_inventory(place));
    checker.folders_.push_back(path_in_vault(place, {}));
    for (const InventoryEntry& entry : inventory) {
      checker.vault_files_[entry.id()] = path_in_vault(place, entry);
    }
  }
  checker.files_.insert(checker.files_.end(), rule.places.begin(), rule.places.end());
  checker.accepted_ = rule.accepted;
  return checker;
}

std::vector<std::string> CitationChecker::namesakes_of(const Citation& citation) const {
  std::vector<std::string> paths;
  // With a vault at hand, a file that merely lies beside the ledger is not the original.
  if (vault_files_.empty() || citation.kind != Citation::Kind::bytes) {
    paths.push_back(path_in(ledger_folder_, citation.path));
  }
  const auto in_vault = vault_files_.find(InventoryEntry{.hash = citation.hash}.id());
  if (in_vault != vault_files_.end()) paths.push_back(in_vault->second);
  for (const std::string& folder : folders_) paths.push_back(path_in(folder, citation.path));
  for (const std::string& file : files_) {
    if (file_name_of(file) == file_name_of(citation.path)) paths.push_back(file);
  }
  std::erase_if(paths, [](const std::string& path) { return !is_regular_file(path); });
  return paths;
}

const absl::StatusOr<Digest>& CitationChecker::hash_of(const std::string& path) {
  if (!hashes_.contains(path)) hashes_.emplace(path, sha256_of_file(path));
  return hashes_.at(path);
}

// Where the model or a vault says what the original is, no other file's bytes or play will do.
absl::Status CitationChecker::check_origin(const std::string& path,
                                           const Citation& citation) const {
  std::optional<Digest> origin;
  if (citation.kind == Citation::Kind::bytes) origin = citation.hash;
  if (citation.is_of_a_trace()) {
    LOCKSTEP_ASSIGN(const TraceReader trace, TraceReader::open(path));
    origin = media_hash_of(trace.hello());
  }
  if (!origin || (accepted_.empty() && vault_files_.empty()) ||
      std::ranges::count(accepted_, *origin) > 0 ||
      vault_files_.contains(InventoryEntry{.hash = *origin}.id())) {
    return absl::OkStatus();
  }
  return bad_input(cat(path, citation.is_of_a_trace() ? " was recorded from " : " is ",
                       origin->hex(),
                       ", which is neither an original that the model accepts nor in a vault"));
}

void CitationChecker::check(const Citation& citation, const std::string& value,
                            ClaimOutcome& outcome) {
  const std::vector<std::string> namesakes = namesakes_of(citation);
  std::vector<std::string> candidates = namesakes;
  std::ranges::copy_if(files_, std::back_inserter(candidates), is_regular_file);
  for (const std::string& path : candidates) {
    if (!hash_of(path).ok() || *hash_of(path) != citation.hash) continue;
    absl::Status status = check_origin(path, citation);
    if (status.ok()) status = check_content(path, citation, value);
    if (!status.ok()) outcome.faults.push_back(message_of(status));
    return;
  }
  if (!namesakes.empty()) {
    const absl::StatusOr<Digest>& hash = hash_of(namesakes[0]);
    outcome.faults.push_back(hash.ok() ? cat(namesakes[0], ": expected SHA-256 ",
                                             citation.hash.hex(), ", found ", hash->hex())
                                       : message_of(hash.status()));
  } else if (is_regular_file(path_in(ledger_folder_, citation.path))) {
    outcome.faults.push_back(cat(citation.path, " is not in the vault, so it is not the original"));
  } else if (citation.kind == Citation::Kind::bytes || citation.kind == Citation::Kind::file) {
    outcome.unchecked = cat(citation.path, " was not found; name your copy with --media");
  } else {
    outcome.faults.push_back(cat(path_in(ledger_folder_, citation.path), ": no such file"));
  }
}

}  // namespace lockstep
