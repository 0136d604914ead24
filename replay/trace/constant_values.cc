#include "replay/trace/constant_values.h"

#include <algorithm>

#include "base/json_text.h"
#include "canonical/children.h"

namespace lockstep {

ConstantValues::Node::Node(std::string key, std::string_view json)
    : name(std::move(key)), text(json), is_list(json.starts_with('[')) {
  if (is_list && !json.starts_with("[{")) return;
  for (Children children(json); children.next();) {
    if (is_list && !parts.empty()) {
      parts[0].add(children.value());
    } else {
      parts.emplace_back(is_list ? "*" : children.name(), children.value());
    }
  }
  std::erase_if(parts, [](const Node& part) { return part.is_spent(); });
}

void ConstantValues::Node::add(std::string_view json) {
  if (json == text) return;
  text.clear();
  if (!json.starts_with(is_list ? '[' : '{')) parts.clear();
  for (Children children(json); !parts.empty() && children.next();) {
    const auto part =
        is_list ? parts.begin() : std::ranges::find(parts, children.name(), &Node::name);
    if (part == parts.end()) continue;
    part->add(children.value());
    if (part->is_spent()) parts.erase(part);
  }
}

void ConstantValues::Node::list(const std::string& pointer, std::vector<std::string>& found) const {
  if (!text.empty() && !pointer.empty()) return found.push_back(pointer);
  for (const Node& part : parts) {
    std::string below = pointer;
    append_pointer_token(below, part.name);
    part.list(below, found);
  }
}

void ConstantValues::add(std::string_view values) {
  if (root_) return root_->add(values);
  root_.emplace("", values);
}

std::vector<std::string> ConstantValues::pointers() const {
  std::vector<std::string> found;
  if (root_) root_->list("", found);
  return found;
}

}  // namespace lockstep
