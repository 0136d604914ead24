#include "oracle/target/layers.h"

#include <algorithm>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep::target {
namespace {

using JsonKind = JsonValue::Kind;

constexpr std::int64_t kProfileVersion = 1;
constexpr std::size_t kMaxLayerDepth = 8;
constexpr int kMaxLayers = 64;

bool is_one_of(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

bool gives_place(const JsonValue& member) {
  return is_one_of(member.key, {"address", "offset", "c", "register", "expression", "path"}) &&
         member.kind != JsonKind::object && member.kind != JsonKind::null;
}

void mark_file(JsonValue& value, const std::shared_ptr<const std::string>& file) {
  value.file = file;
  for (JsonValue& child : value.children) mark_file(child, file);
}

// `path` holds the keys from the root to the member. Half of one pin or condition and half of
// another would mean something that nobody wrote.
bool is_replaced_whole(const std::vector<std::string>& path) {
  if (path.size() == 1) return is_one_of(path[0], {"program", "media", "won", "lost", "tick"});
  return (path.size() == 2 && is_one_of(path[0], {"content", "invariants"})) ||
         is_one_of(path.back(), {"where", "if", "count", "next", "until", "at"});
}

bool null_is_a_value(const std::vector<std::string>& path) {
  return path.back() == "otherwise" ||
         (path.size() > 1 && is_one_of(path[path.size() - 2], {"environment", "table"}));
}

// A value that moves from an address to C, or back, keeps nothing of its old place.
void forget_old_place(JsonValue& base, const JsonValue& layer) {
  const auto place = std::ranges::find_if(layer.children, gives_place);
  if (place == layer.children.end()) return;
  std::erase_if(base.children, [&](const JsonValue& old) {
    const bool is_layout = is_one_of(old.key, {"type", "stride"}) && old.kind != JsonKind::object;
    return gives_place(old) || (is_layout && is_one_of(place->key, {"c", "path"}));
  });
}

absl::Status merge(JsonValue& base, JsonValue layer, std::vector<std::string>& path) {
  if (path.size() > 1) forget_old_place(base, layer);
  for (JsonValue& member : layer.children) {
    path.push_back(member.key);
    const auto old = std::ranges::find(base.children, member.key, &JsonValue::key);
    if (member.kind == JsonKind::null && !null_is_a_value(path)) {
      if (old == base.children.end()) {
        return bad_input(
            cat(*member.file, ":", member.line, ": byte ", member.byte, ": /", join(path, "/"),
                ": null removes a key, but the profile that this extends has no such key"));
      }
      base.children.erase(old);
    } else if (old == base.children.end()) {
      base.children.push_back(std::move(member));
    } else if (old->kind == JsonKind::object && member.kind == JsonKind::object &&
               !is_replaced_whole(path)) {
      LOCKSTEP_TRY(merge(*old, std::move(member), path));
    } else {
      *old = std::move(member);
    }
    path.pop_back();
  }
  return absl::OkStatus();
}

absl::StatusOr<JsonValue> load_layer(const std::string& path, std::size_t depth, int& layers_left) {
  LOCKSTEP_ASSIGN(const std::string text, read_text(path));
  LOCKSTEP_ASSIGN(JsonValue own, parse_json(text, path));
  const JsonDocument document(own, path);
  document.root().format_version(kProfileVersion);
  const JsonNode extends = document.root()["extends"];
  std::vector<std::string> bases;
  for (const JsonNode& name :
       extends.is(JsonKind::string) ? std::vector{extends} : extends.items()) {
    bases.push_back(path_in(folder_of(path), name.string()));
    if (!path_exists(bases.back())) name.fail(cat("there is no file ", bases.back()));
    if (depth == kMaxLayerDepth || --layers_left < 0) {
      name.fail("profiles extend each other in a circle, or too deeply");
    }
  }
  LOCKSTEP_TRY(document.status());
  mark_file(own, std::make_shared<const std::string>(path));
  std::erase_if(own.children, [](const JsonValue& member) { return member.key == "extends"; });
  if (bases.empty()) return own;
  JsonValue merged{.kind = JsonKind::object, .line = own.line, .byte = own.byte, .file = own.file};
  std::vector<std::string> keys;
  for (const std::string& base : bases) {
    LOCKSTEP_ASSIGN(JsonValue layer, load_layer(base, depth + 1, layers_left));
    LOCKSTEP_TRY(merge(merged, std::move(layer), keys));
  }
  LOCKSTEP_TRY(merge(merged, std::move(own), keys));
  return merged;
}

}  // namespace

absl::StatusOr<JsonDocument> load_layers(const std::string& path, const std::string& edition) {
  int layers_left = kMaxLayers;
  LOCKSTEP_ASSIGN(JsonValue merged, load_layer(path, 1, layers_left));
  const auto editions = std::ranges::find(merged.children, "editions", &JsonValue::key);
  std::vector<JsonValue> layers =
      editions != merged.children.end() ? editions->children : std::vector<JsonValue>();
  for (JsonValue& layer : layers) {
    std::vector<std::string> keys;
    if (layer.key == edition) LOCKSTEP_TRY(merge(merged, std::move(layer), keys));
  }
  return JsonDocument(std::move(merged), path);
}

}  // namespace lockstep::target
