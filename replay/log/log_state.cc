#include "replay/log/log_state.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/json_value.h"
#include "base/json_writer.h"
#include "canonical/children.h"
#include "canonical/diff.h"
#include "replay/log/cell.h"

namespace lockstep::logs {
namespace {

constexpr std::size_t kLongestLoggedList = 1 << 16;

struct StateNode {
  std::string value;
  std::map<std::string, StateNode> children;
};

void write_state_node(const StateNode& node, bool may_be_list, JsonWriter& json) {
  if (!node.value.empty()) {
    json.raw(node.value);
    return;
  }
  std::size_t length = 0;
  for (const auto& [name, child] : node.children) {
    std::size_t index = 0;
    may_be_list &= absl::SimpleAtoi(name, &index) && index < kLongestLoggedList &&
                   name == std::to_string(index);
    length = std::max(length, index + 1);
  }
  if (!may_be_list) {
    json.begin_object();
    for (const auto& [name, child] : node.children) write_state_node(child, true, json.key(name));
    json.end_object();
    return;
  }
  json.begin_array();
  for (std::size_t index = 0; index < length; ++index) {
    const auto child = node.children.find(std::to_string(index));
    child == node.children.end() ? void(json.value(nullptr))
                                 : write_state_node(child->second, true, json);
  }
  json.end_array();
}

void add_parts_without(const std::string& path, std::string_view values,
                       const std::vector<std::string>& pointers, std::vector<std::string>& parts) {
  for (Children children(values); children.next();) {
    std::string child = path;
    append_pointer_token(child, children.name());
    if (std::ranges::count(pointers, child) > 0) continue;
    const std::string below = child + "/";
    if (std::ranges::any_of(pointers,
                            [&](const std::string& one) { return one.starts_with(below); })) {
      add_parts_without(child, children.value(), pointers, parts);
    } else {
      parts.push_back(child);
    }
  }
}

}  // namespace

FieldNames::FieldNames(std::string_view values) {
  for_each_field(values, [&](std::string_view pointer, std::string_view /*value*/) {
    by_path_.emplace(plain_name(pointer), pointer);
    by_last_token_.emplace(plain_name(pointer.substr(pointer.rfind('/'))), pointer);
  });
}

std::optional<std::string> FieldNames::find(std::string_view column) const {
  const std::string name = plain_name(column);
  const std::string spelled = pointer_of_column(column);
  for (auto [at, end] = by_path_.equal_range(name); at != end; ++at) {
    if (at->second == spelled || by_path_.count(name) == 1) return at->second;
  }
  if (by_last_token_.count(name) == 1) return by_last_token_.find(name)->second;
  return std::nullopt;
}

std::string pointer_of_column(std::string_view column) {
  std::string pointer;
  for (const absl::string_view token :
       absl::StrSplit(std::string(column), absl::ByAnyChar("./[]"), absl::SkipEmpty())) {
    append_pointer_token(pointer, {token.data(), token.size()});
  }
  if (pointer.empty()) append_pointer_token(pointer, column);
  return pointer;
}

std::optional<std::string> nested_state(const std::map<std::string, std::string>& fields) {
  StateNode root;
  for (const auto& [pointer, value] : fields) {
    if (std::cmp_greater_equal(std::ranges::count(pointer, '/'), kMaxJsonDepth / 2))
      return std::nullopt;
    StateNode* node = &root;
    for (const absl::string_view token : absl::StrSplit(pointer.substr(1), '/')) {
      if (!node->value.empty()) return std::nullopt;
      node = &node->children[absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}})];
    }
    node->value = value;
  }
  JsonWriter json;
  write_state_node(root, false, json);
  return json.take();
}

std::vector<std::string> parts_without(std::string_view values,
                                       const std::vector<std::string>& pointers) {
  std::vector<std::string> parts;
  add_parts_without("", values, pointers, parts);
  return parts;
}

}  // namespace lockstep::logs
