#include "replay/judge/element_mask.h"

#include <algorithm>

#include "base/json_writer.h"
#include "canonical/children.h"

namespace lockstep {
namespace {

struct ElementRule {
  [[nodiscard]] bool picks(std::string_view element) const {
    const std::optional<std::string_view> found = field_at(element, field);
    return found && (*found == value || *found == json_string(value));
  }

  PointerSet elements;
  std::string field;
  std::string value;
};

void copy_unpicked(std::string_view json, std::string& pointer,
                   const std::vector<ElementRule>& rules, JsonWriter& out) {
  const auto is_below = [&](const ElementRule& rule) {
    return rule.elements.continues_below(pointer);
  };
  const bool is_list = json.starts_with('[');
  if ((!is_list && !json.starts_with('{')) || std::ranges::none_of(rules, is_below)) {
    out.raw(json);
    return;
  }
  is_list ? out.begin_array() : out.begin_object();
  const std::size_t size = pointer.size();
  for (Children children(json); children.next(); pointer.resize(size)) {
    append_pointer_token(pointer, children.name());
    const auto picks = [&](const ElementRule& rule) {
      return rule.elements.covers(pointer) && is_list && rule.picks(children.value());
    };
    if (std::ranges::none_of(rules, picks)) {
      copy_unpicked(children.value(), pointer, rules, is_list ? out : out.key(children.name()));
    }
  }
  is_list ? out.end_array() : out.end_object();
}

}  // namespace

std::optional<std::string> without_ignored_elements(std::string_view values,
                                                    const FieldMask& mask) {
  std::vector<ElementRule> rules;
  for (const std::string& pattern : mask.ignore.patterns()) {
    const std::size_t equals = pattern.find('=');
    const std::size_t list = equals == std::string::npos ? equals : pattern.rfind("/*", equals);
    if (list == std::string::npos) continue;
    const std::string elements = pattern.substr(0, list + 2);
    rules.push_back({PointerSet::parse({&elements, 1}).value_or(PointerSet()),
                     pattern.substr(elements.size(), equals - elements.size()),
                     pattern.substr(equals + 1)});
  }
  if (rules.empty()) return std::nullopt;
  JsonWriter out;
  std::string pointer;
  copy_unpicked(values, pointer, rules, out);
  return out.take();
}

}  // namespace lockstep
