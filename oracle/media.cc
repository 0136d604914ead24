#include "oracle/media.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"
#include "oracle/media_folder.h"

namespace lockstep {
namespace {

absl::StatusOr<Media> read_media_file(const std::string& path) {
  LOCKSTEP_ASSIGN(std::string bytes, read_file(path, kMaxMediaBytes));
  const Digest hash = sha256(bytes);
  return Media{path, std::move(bytes), hash};
}

Inventory read_pinned_inventory(const JsonNode& node, const std::string& folder) {
  const absl::StatusOr<Inventory> inventory = node.is(JsonNode::Kind::string)
                                                  ? read_inventory(path_in(folder, node.string()))
                                                  : inventory_in(node);
  if (!inventory.ok()) node.fail(message_of(inventory.status()));
  if (inventory.ok() && inventory->empty()) node.fail("the inventory is empty");
  return inventory.value_or(Inventory());
}

absl::StatusOr<Media> read_media(const MediaRule& rule, const std::string& path,
                                 MediaContent content) {
  LOCKSTEP_ASSIGN(Media media, rule.is_for_folder() ? read_media_folder(rule, path, content)
                                                    : read_media_file(path));
  if (std::ranges::count(rule.accepted, media.hash) > 0) return media;
  std::string message = cat(
      path, ": not the original that this runtime is for: ",
      rule.is_for_folder()
          ? cat("the inventory of its ", counted(media.files.size(), "file"), " has the SHA-256 ")
          : "its SHA-256 is ",
      media.hash.hex(), "; expected");
  for (const Digest& accepted : rule.accepted) {
    message += cat(&accepted == rule.accepted.data() ? " " : " or ", accepted.hex());
  }
  return bad_input(message);
}

}  // namespace

MediaRule MediaRule::read(const JsonNode& node, const std::string& folder) {
  node.allow_only({"sha256", "places", "files", "inventory"});
  MediaRule rule;
  for (const std::string& place : node["places"].strings()) {
    rule.places.push_back(path_in(folder, place));
  }
  if (node["inventory"].exists()) {
    if (node["sha256"].exists() || node["files"].exists()) {
      node["inventory"].fail(R"(an inventory stands in place of "sha256" and "files")");
    }
    rule.inventory = read_pinned_inventory(node["inventory"], folder);
    rule.accepted = {sha256(inventory_json(rule.inventory))};
    return rule;
  }
  rule.patterns = node["files"].strings();
  if (node["files"].exists() && rule.patterns.empty()) node["files"].fail("list at least one file");
  const JsonNode hashes = node["sha256"].required();
  for (const JsonNode& hash :
       hashes.is(JsonNode::Kind::string) ? std::vector{hashes} : hashes.items()) {
    const std::optional<Digest> digest = Digest::from_hex(hash.string());
    if (!digest) hash.fail("expected 64 hex digits");
    rule.accepted.push_back(digest.value_or(Digest{}));
  }
  if (rule.accepted.empty()) hashes.fail("list at least one hash");
  return rule;
}

std::string Media::provenance_json() const {
  JsonWriter json;
  json.begin_object().field("name", file_name_of(path)).field("sha256", hash.hex());
  return json.end_object().take();
}

absl::StatusOr<Media> find_media(const MediaRule& rule, const std::string& chosen,
                                 MediaContent content) {
  if (!chosen.empty()) return read_media(rule, chosen, content);
  absl::Status refusal;
  for (const std::string& place : rule.places) {
    if (!path_exists(place)) continue;
    absl::StatusOr<Media> media = read_media(rule, place, content);
    if (media.ok()) return media;
    refusal.Update(media.status());
  }
  LOCKSTEP_TRY(refusal);
  return bad_input(cat("name your copy of the original with --media",
                       rule.places.empty() ? "" : "; it is not at ", join(rule.places, " or ")));
}

}  // namespace lockstep
