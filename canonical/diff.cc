#include "canonical/diff.h"

#include <algorithm>

#include "base/json_text.h"
#include "canonical/children.h"

namespace lockstep {
namespace {

std::optional<std::string> if_present(std::string_view json) {
  return json.empty() ? std::nullopt : std::optional<std::string>(json);
}

// Children in name order, which for arrays means by length and then by digits.
class OrderedChildren {
 public:
  explicit OrderedChildren(std::string_view json)
      : children_(json), is_array_(json.starts_with('[')), has_more_(children_.next()) {}

  [[nodiscard]] bool has_more() const { return has_more_; }
  [[nodiscard]] const std::string& name() const { return children_.name(); }

  [[nodiscard]] bool is_before(const std::string& other) const {
    if (!has_more_) return false;
    return is_array_ && name().size() != other.size() ? name().size() < other.size()
                                                      : name() < other;
  }

  // The child of that name, or an empty text. Names must be asked for in order.
  std::string_view take(const std::string& wanted) {
    while (is_before(wanted)) has_more_ = children_.next();
    if (!has_more_ || name() != wanted) return {};
    const std::string_view value = children_.value();
    has_more_ = children_.next();
    return value;
  }

 private:
  Children children_;
  bool is_array_;
  bool has_more_;
};

void diff_into(const std::string& path, std::string_view expected, std::string_view actual,
               std::string_view previous, std::vector<FieldDifference>& out) {
  const bool same_container = (expected.starts_with('{') && actual.starts_with('{')) ||
                              (expected.starts_with('[') && actual.starts_with('['));
  if (!same_container) {
    out.push_back({path, if_present(expected), if_present(actual), if_present(previous)});
    return;
  }
  OrderedChildren left(expected);
  OrderedChildren right(actual);
  OrderedChildren before(previous.starts_with(expected[0]) ? previous : "");
  while (left.has_more() || right.has_more()) {
    const bool left_first = !right.has_more() || left.is_before(right.name());
    const std::string name = left_first ? left.name() : right.name();
    const std::string_view left_value = left.take(name);
    const std::string_view right_value = right.take(name);
    if (left_value == right_value) continue;
    std::string child_path = path;
    append_pointer_token(child_path, name);
    diff_into(child_path, left_value, right_value, before.take(name), out);
  }
}

void visit_fields(std::string& path, std::string_view json,
                  const std::function<void(std::string_view, std::string_view)>& visit) {
  Children children(json);
  if (!children.next()) return visit(path, json);
  const std::size_t size = path.size();
  do {
    append_pointer_token(path, children.name());
    visit_fields(path, children.value(), visit);
    path.erase(size);
  } while (children.next());
}

}  // namespace

std::vector<FieldDifference> diff_fields(std::string_view expected, std::string_view actual,
                                         std::string_view previous) {
  std::vector<FieldDifference> differences;
  if (expected != actual) diff_into("", expected, actual, previous, differences);
  return differences;
}

void for_each_field(std::string_view json,
                    const std::function<void(std::string_view, std::string_view)>& visit) {
  std::string path;
  if (!json.empty() && json != "{}") visit_fields(path, json, visit);
}

std::optional<std::string_view> field_at(std::string_view json, std::string_view pointer) {
  if (pointer.empty()) return json;
  const std::string_view wanted = pointer.substr(0, pointer.find('/', 1));
  std::string token;
  for (Children children(json); children.next(); token.clear()) {
    append_pointer_token(token, children.name());
    if (token == wanted) return field_at(children.value(), pointer.substr(wanted.size()));
  }
  return std::nullopt;
}

}  // namespace lockstep
