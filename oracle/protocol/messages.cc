#include "oracle/protocol.h"

#include <algorithm>

#include "base/json_writer.h"
#include "base/os/pattern.h"
#include "canonical/canonical_json.h"
#include "canonical/children.h"
#include "canonical/diff.h"

namespace lockstep {

bool Hello::can(std::string_view capability) const {
  return std::find(capabilities.begin(), capabilities.end(), capability) != capabilities.end();
}

void Reply::clear() {
  for (std::string* text :
       {&error, &message, &values, &events, &scene, &legal, &reached, &broken}) {
    text->clear();
  }
  tick = 0;
  hash.reset();
  status.reset();
}

void Reply::refuse(std::string_view code, std::string_view why) {
  clear();
  error = code;
  message = why;
}

bool is_scenario_file(std::string_view scenario) {
  return scenario.ends_with(".json") || scenario.ends_with(".JSON") ||
         scenario.ends_with(".json.gz");
}

bool is_scenario_file(const Hello& hello, const std::string& scenario) {
  return is_scenario_file(scenario) || (std::ranges::count(hello.scenarios, scenario) == 0 &&
                                        is_file_of_type(hello.scenario_files, scenario));
}

std::optional<Digest> media_hash_of(const Hello& hello) {
  const std::optional<std::string_view> hash = field_at(hello.provenance, "/media/sha256");
  return hash && hash->starts_with('"') ? Digest::from_hex(unquoted(*hash)) : std::nullopt;
}

void drop_volatile(const PointerSet& volatile_fields, Reply& reply) {
  if (volatile_fields.empty() || reply.values.empty()) return;
  std::string kept = canonical_state(reply.values, volatile_fields).value();
  if (kept == reply.values) return;
  reply.values = std::move(kept);
  reply.hash = sha256(reply.values);
}

std::string name_set_json(std::vector<std::string> names) {
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return JsonWriter().value(names).take();
}

std::vector<std::string> names_in(std::string_view name_set) {
  std::vector<std::string> names;
  for (Children items(name_set); items.next();) names.push_back(unquoted(items.value()));
  return names;
}

}  // namespace lockstep
