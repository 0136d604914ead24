#include "canonical/inventory_format.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr int kInventoryVersion = 1;
constexpr std::string_view kKindNames[] = {"file", "link", "folder", "special"};

bool is_utf8(std::string_view text) {
  while (const std::size_t length = utf8_sequence_length(text)) text.remove_prefix(length);
  return text.empty();
}

// Old discs have names in old code pages, which JSON cannot hold.
void write_name(const std::string& key, const std::string& name, JsonWriter& json) {
  json.field(key, name);
  if (!is_utf8(name)) json.field(key + "_hex", to_hex(name));
}

std::string read_name(const JsonNode& entry, const std::string& key) {
  const JsonNode hex = entry[key + "_hex"];
  if (!hex.exists()) return entry[key].string();
  const std::optional<std::string> bytes = from_hex(hex.string());
  if (!bytes) hex.fail("expected hex digits");
  return bytes.value_or("");
}

Digest read_entry_hash(const JsonNode& node) {
  constexpr std::string_view kPrefix = "sha256:";
  const std::string text = node.string();
  const auto digest = Digest::from_hex(text.substr(text.starts_with(kPrefix) ? kPrefix.size() : 0));
  if (!digest) node.fail(cat("expected a SHA-256 of 64 hex digits, found ", excerpt(text, 80)));
  return digest.value_or(Digest());
}

InventoryEntry read_entry(const JsonNode& node) {
  InventoryEntry entry{.path = read_name(node, "path")};
  if (!is_plain_relative_path(entry.path)) node["path"].fail("expected a path inside the vault");
  entry.kind = static_cast<InventoryEntry::Kind>(
      node["kind"].choice({kKindNames[0], kKindNames[1], kKindNames[2]}));
  if (entry.kind == InventoryEntry::Kind::link) entry.target = read_name(node, "target");
  if (entry.kind == InventoryEntry::Kind::file) {
    entry.size = node["size"].unsigned_integer();
    entry.hash = read_entry_hash(node["sha256"]);
    if (read_entry_hash(node["id"]) != entry.hash) node["id"].fail("is not the id of that SHA-256");
  }
  return entry;
}

}  // namespace

std::string inventory_json(const Inventory& inventory) {
  std::vector<std::string> lines;
  for (const InventoryEntry& entry : inventory) {
    JsonWriter json;
    write_name("path", entry.path, json.begin_object());
    json.field("kind", kKindNames[static_cast<int>(entry.kind)]);
    if (entry.kind == InventoryEntry::Kind::link) write_name("target", entry.target, json);
    if (entry.kind == InventoryEntry::Kind::file) {
      json.field("size", entry.size).field("sha256", entry.hash.hex()).field("id", entry.id());
    }
    lines.push_back(json.end_object().take());
  }
  return cat(R"({"version":)", kInventoryVersion, ",\"entries\":[\n", join(lines, ",\n"), "\n]}\n");
}

bool is_plain_relative_path(const std::string& path) {
  const std::string framed = cat("/", path, "/");
  const auto has = [&](std::string_view part) { return framed.find(part) != std::string::npos; };
  return !has("//") && !has("/./") && !has("/../") && path.find('\0') == std::string::npos;
}

Inventory inventory_in(const JsonNode& node) {
  node.format_version(kInventoryVersion);
  Inventory inventory;
  for (const JsonNode& item : node["entries"].required().items()) {
    InventoryEntry entry = read_entry(item);
    if (!inventory.empty() && entry.path <= inventory.back().path) {
      item["path"].fail("is repeated or out of order");
    }
    inventory.push_back(std::move(entry));
  }
  return inventory;
}

absl::StatusOr<Inventory> read_inventory(const std::string& path) {
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::load(path));
  Inventory inventory = inventory_in(document.root());
  LOCKSTEP_TRY(document.status());
  return inventory;
}

std::string checksum_list(const Inventory& inventory, const std::string& prefix) {
  std::string list;
  for (const InventoryEntry& entry : inventory) {
    if (entry.kind != InventoryEntry::Kind::file) continue;
    const std::string name =
        absl::StrReplaceAll(entry.path, {{"\\", "\\\\"}, {"\n", "\\n"}, {"\r", "\\r"}});
    list += cat(name == entry.path ? "" : "\\", entry.hash.hex(), "  ", prefix, name, "\n");
  }
  return list;
}

}  // namespace lockstep
