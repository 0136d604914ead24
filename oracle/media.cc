#include "oracle/media.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::size_t kMaxMediaBytes = std::size_t{2} << 30;

absl::StatusOr<Media> read_media(const MediaRule& rule, const std::string& path) {
  LOCKSTEP_ASSIGN(std::string bytes, read_file(path, kMaxMediaBytes));
  const Digest hash = sha256(bytes);
  if (std::find(rule.accepted.begin(), rule.accepted.end(), hash) != rule.accepted.end()) {
    return Media{path, std::move(bytes), hash};
  }
  std::string message = cat(path, ": not the original that this runtime is for: its SHA-256 is ",
                            hash.hex(), "; expected");
  for (const Digest& accepted : rule.accepted) {
    message += cat(&accepted == rule.accepted.data() ? " " : " or ", accepted.hex());
  }
  return bad_input(message);
}

}  // namespace

MediaRule MediaRule::read(const JsonNode& node, const std::string& folder) {
  node.allow_only({"sha256", "places"});
  MediaRule rule;
  const JsonNode hashes = node["sha256"].required();
  for (const JsonNode& hash :
       hashes.is(JsonNode::Kind::string) ? std::vector{hashes} : hashes.items()) {
    const std::optional<Digest> digest = Digest::from_hex(hash.string());
    if (!digest) hash.fail("expected 64 hex digits");
    rule.accepted.push_back(digest.value_or(Digest{}));
  }
  if (rule.accepted.empty()) hashes.fail("list at least one hash");
  for (const std::string& place : node["places"].strings()) {
    rule.places.push_back(path_in(folder, place));
  }
  return rule;
}

std::string Media::provenance_json() const {
  JsonWriter json;
  json.begin_object().field("name", file_name_of(path)).field("sha256", hash.hex());
  return json.end_object().take();
}

absl::StatusOr<Media> find_media(const MediaRule& rule, const std::string& chosen) {
  if (!chosen.empty()) return read_media(rule, chosen);
  absl::Status refusal;
  for (const std::string& place : rule.places) {
    if (!path_exists(place)) continue;
    absl::StatusOr<Media> media = read_media(rule, place);
    if (media.ok()) return media;
    refusal.Update(media.status());
  }
  LOCKSTEP_TRY(refusal);
  return bad_input(cat("name your copy of the original with --media",
                       rule.places.empty() ? "" : "; it is not at ", join(rule.places, " or ")));
}

}  // namespace lockstep
