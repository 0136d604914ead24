#include "verify/compare/field_table.h"

#include <xxhash.h>

#include <charconv>

#include "base/json_text.h"
#include "base/json_value.h"
#include "canonical/children.h"
#include "canonical/diff.h"
#include "verify/compare/random.h"

namespace lockstep::compare {

std::uint64_t hash_of_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::uint32_t FieldTable::id_of(std::string_view pointer, std::size_t position) {
  if (position < last_ids_.size() && pointers_[last_ids_[position]] == pointer) {
    return last_ids_[position];
  }
  const auto [found, is_new] =
      ids_.try_emplace(std::string(pointer), static_cast<std::uint32_t>(pointers_.size()));
  if (is_new) pointers_.emplace_back(pointer);
  if (position >= last_ids_.size()) last_ids_.resize(position + 1);
  return last_ids_[position] = found->second;
}

void FieldTable::flatten(std::string_view values, std::vector<FieldValue>& fields) {
  fields.clear();
  std::string pointer;
  if (!values.empty() && values != "{}") add_fields(pointer, values, fields);
}

void FieldTable::add_fields(std::string& pointer, std::string_view json,
                            std::vector<FieldValue>& fields) {
  Children children(json);
  if (!children.next()) return add_field(pointer, json, fields);
  const std::size_t size = pointer.size();
  const std::size_t first = fields.size();
  std::size_t count = 0;
  do {
    // An object's later members may be the ones that matter, so there only its own are counted.
    if ((json.starts_with('[') ? fields.size() - first : count++) >= kMostFieldsOfAList) {
      const auto rest = static_cast<std::size_t>(children.value().data() - json.data());
      fields.push_back({id_of(pointer + "/-", fields.size()),
                        static_cast<std::int64_t>(hash_of_text(json.substr(rest))), false});
      return;
    }
    append_pointer_token(pointer, children.name());
    add_fields(pointer, children.value(), fields);
    pointer.erase(size);
  } while (children.next());
}

void FieldTable::add_field(std::string_view pointer, std::string_view json,
                           std::vector<FieldValue>& fields) {
  FieldValue field{id_of(pointer, fields.size())};
  if (json == "true" || json == "false") {
    field.number = json == "true" ? 1 : 0;
  } else if (std::from_chars(json.begin(), json.end(), field.number).ec != std::errc()) {
    field.number = static_cast<std::int64_t>(hash_of_text(json));
    field.is_number = false;
  }
  fields.push_back(field);
}

std::vector<std::string> event_types(std::string_view events) {
  std::vector<std::string> types;
  if (events.empty()) return types;
  for_each_field(events, [&types](std::string_view pointer, std::string_view json) {
    const std::size_t key = pointer.find('/', 1);
    if (key == std::string_view::npos || pointer.substr(key) != "/type") return;
    const absl::StatusOr<JsonValue> type = parse_json(json, "event");
    if (type.ok()) types.push_back(type->text);
  });
  return types;
}

}  // namespace lockstep::compare
