#include "canonical/diff.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/text.h"
#include "canonical/alignment.h"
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

class Differ {
 public:
  /// Without rules, lists go by position.
  explicit Differ(const ListRules* rules) : rules_(rules) {}

  std::vector<FieldDifference> run(std::string_view expected, std::string_view actual,
                                   std::string_view previous) {
    if (expected != actual) diff({}, expected, actual, previous);
    return std::move(found_);
  }

 private:
  struct Place {
    std::string expected;
    std::string actual;
  };

  void diff(const Place& place, std::string_view expected, std::string_view actual,
            std::string_view previous) {
    const bool are_lists = expected.starts_with('[') && actual.starts_with('[');
    if (!are_lists && !(expected.starts_with('{') && actual.starts_with('{'))) {
      found_.push_back({place.expected, if_present(expected), if_present(actual),
                        if_present(previous), place.actual == place.expected ? "" : place.actual});
      return;
    }
    if (!previous.starts_with(expected[0])) previous = {};
    if (are_lists && rules_ != nullptr) return diff_lists(place, expected, actual, previous);
    OrderedChildren left(expected);
    OrderedChildren right(actual);
    OrderedChildren before(previous);
    while (left.has_more() || right.has_more()) {
      const bool left_first = !right.has_more() || left.is_before(right.name());
      const std::string name = left_first ? left.name() : right.name();
      const std::string_view left_value = left.take(name);
      const std::string_view right_value = right.take(name);
      if (left_value == right_value) continue;
      Place child = place;
      append_pointer_token(child.expected, name);
      append_pointer_token(child.actual, name);
      diff(child, left_value, right_value, before.take(name));
    }
  }

  void diff_lists(const Place& place, std::string_view expected, std::string_view actual,
                  std::string_view previous) {
    constexpr std::size_t kAbsent = ElementPair::kAbsent;
    const std::vector<std::string_view> left = elements_of(expected);
    const std::vector<std::string_view> right = elements_of(actual);
    const std::vector<std::string_view> earlier = elements_of(previous);
    std::vector<std::string_view> before(left.size());
    for (const auto [now, then] : pair_elements(left, earlier, place.expected, *rules_)) {
      if (now != kAbsent && then != kAbsent) before[now] = earlier[then];
    }
    std::vector<ElementPair> pairs = pair_elements(left, right, place.expected, *rules_);
    for (const auto [one, other] : pairs) {
      const std::string_view left_value = one == kAbsent ? "" : left[one];
      const std::string_view right_value = other == kAbsent ? "" : right[other];
      if (left_value == right_value) continue;
      diff({cat(place.expected, "/", one == kAbsent ? other : one),
            cat(place.actual, "/", other == kAbsent ? one : other)},
           left_value, right_value, one == kAbsent ? "" : before[one]);
    }
    std::erase_if(
        pairs, [](ElementPair pair) { return pair.expected == kAbsent || pair.actual == kAbsent; });
    if (std::ranges::is_sorted(pairs, {}, &ElementPair::actual)) return;
    const auto keys_in_order = [&](std::size_t ElementPair::*side) {
      std::ranges::sort(pairs, {}, side);
      std::vector<std::string> keys;
      keys.reserve(pairs.size());
      for (const ElementPair pair : pairs) {
        keys.push_back(key_of(left[pair.expected], place.expected, *rules_));
      }
      return cat("[", join(keys, ","), "]");
    };
    found_.push_back({cat(place.expected, kOrderToken), keys_in_order(&ElementPair::expected),
                      keys_in_order(&ElementPair::actual)});
  }

  const ListRules* rules_;
  std::vector<FieldDifference> found_;
};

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
  return Differ(nullptr).run(expected, actual, previous);
}

std::vector<FieldDifference> diff_aligned(std::string_view expected, std::string_view actual,
                                          std::string_view previous, const ListRules& rules) {
  return Differ(&rules).run(expected, actual, previous);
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
