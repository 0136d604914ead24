#include "canonical/json_message.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "base/cat.h"
#include "base/check.h"
#include "base/json_text.h"
#include "base/json_value.h"
#include "base/text.h"
#include "canonical/field.h"

namespace lockstep {
namespace {

namespace dom = simdjson::dom;

// Finding an error's byte builds a tree of the text, which is too costly beyond this size.
constexpr std::size_t kMaxLocatedBytes = std::size_t{4} << 20;

constexpr std::string_view kFractionRemedy =
    "not an integer in the 64-bit range; scale it to an integer, give its bits, or list the field "
    "under \"volatile\" in the hello reply";

struct Problem {
  std::string pointer;
  std::string message;
};

bool is_standard_volatile(std::string_view key) {
  return key == "render_time_ms" || key == "wall_clock" || key == "window_handle";
}

std::string pointer_to(std::string_view key) {
  std::string pointer;
  if (key != JsonMessage::kWhole) append_pointer_token(pointer, key);
  return pointer;
}

// From 2^53 on, a double stands for several integers.
std::optional<std::int64_t> whole_float(dom::element value) {
  if (value.type() != dom::element_type::DOUBLE) return std::nullopt;
  const double number = value.get_double().value_unsafe();
  if (std::abs(number) >= 0x1p53 || number != std::trunc(number)) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

std::string whole_float_remedy(std::int64_t number) {
  return cat("not an integer as it is spelled: write ", number, ", not ", number,
             R"(.0; a runtime that cannot may say "whole_floats":true in its hello reply)");
}

bool is_empty_container(dom::element value) {
  return value.is_object() ? value.get_object().value_unsafe().size() == 0
                           : value.is_array() && value.get_array().value_unsafe().size() == 0;
}

// Writes a parsed value in canonical form.
class Canonicaliser {
 public:
  // `dropped` is null unless the value is a state.
  std::optional<Problem> write(dom::element value, const PointerSet* dropped, std::string& out) {
    out.clear();
    members_.clear();
    pointer_.clear();
    out_ = &out;
    dropped_ = dropped;
    in_dropped_ = false;
    if (write_value(value, true, dropped != nullptr && !dropped->empty())) return std::nullopt;
    return std::move(problem_);
  }

  bool takes_whole_floats = false;

 private:
  struct Member {
    std::string_view key;
    dom::element value;
  };

  template <class Integer>
  bool write_integer(Integer number) {
    char digits[Field<Integer>::kMaxJsonSize];
    out_->append(digits, Field<Integer>::template write<false>(number, digits));
    return true;
  }

  bool refuse(std::string_view message) {
    problem_ = {"", std::string(message)};
    return false;
  }

  bool write_float(dom::element value) {
    const std::optional<std::int64_t> number = whole_float(value);
    if (!number) return refuse(kFractionRemedy);
    return takes_whole_floats ? write_integer(*number) : refuse(whole_float_remedy(*number));
  }

  // `watched` says that a volatile field may lie below, so that the pointer must be tracked.
  bool write_value(dom::element value, bool is_top, bool watched) {
    switch (value.type()) {
      case dom::element_type::OBJECT:
        return write_object(value.get_object().value_unsafe(), is_top, watched);
      case dom::element_type::ARRAY:
        return write_array(value.get_array().value_unsafe(), watched);
      case dom::element_type::INT64:
        return write_integer(value.get_int64().value_unsafe());
      case dom::element_type::UINT64:
        return write_integer(value.get_uint64().value_unsafe());
      case dom::element_type::DOUBLE:
        return in_dropped_ || write_float(value);
      case dom::element_type::STRING:
        append_json_string(*out_, value.get_string().value_unsafe());
        return true;
      case dom::element_type::BOOL:
        *out_ += value.get_bool().value_unsafe() ? "true" : "false";
        return true;
      default:
        *out_ += "null";
        return true;
    }
  }

  // Writes the value and a comma. A volatile one is still checked, then cut back to `start`.
  bool write_child(dom::element value, std::string_view token, std::size_t start, bool watched,
                   bool drop) {
    const std::size_t pointer_size = pointer_.size();
    if (watched) {
      append_pointer_token(pointer_, token);
      drop = drop || dropped_->covers(pointer_);
      watched = !drop && dropped_->continues_below(pointer_);
    }
    const bool was_in_dropped = std::exchange(in_dropped_, in_dropped_ || drop);
    if (!write_value(value, false, watched)) return false;
    in_dropped_ = was_in_dropped;
    pointer_.erase(pointer_size);
    *out_ += ',';
    if (drop) out_->resize(start);
    return true;
  }

  bool fail_within(std::string_view token) {
    std::string step;
    append_pointer_token(step, token);
    problem_.pointer.insert(0, step);
    return false;
  }

  bool close(char bracket) {
    if (out_->back() == ',') out_->pop_back();
    *out_ += bracket;
    return true;
  }

  bool write_array(dom::array array, bool watched) {
    *out_ += '[';
    std::size_t index = 0;
    for (const dom::element item : array) {
      if (!write_child(item, watched ? cat(index) : "", out_->size(), watched, false)) {
        return fail_within(cat(index));
      }
      ++index;
    }
    return close(']');
  }

  bool write_object(dom::object object, bool is_top, bool watched) {
    const std::size_t first = members_.size();
    for (const auto [key, value] : object) members_.push_back({key, value});
    const std::size_t end = members_.size();
    // UTF-8 in byte order is in code point order.
    std::sort(members_.begin() + static_cast<std::ptrdiff_t>(first), members_.end(),
              [](const Member& a, const Member& b) { return a.key < b.key; });
    *out_ += '{';
    for (std::size_t at = first; at < end; ++at) {
      const auto [key, value] = members_[at];
      const std::size_t start = out_->size();
      append_json_string(*out_, key);
      *out_ += ':';
      const bool drop = is_top && dropped_ != nullptr && is_standard_volatile(key);
      const bool is_unique = at == first || members_[at - 1].key != key || refuse("duplicate key");
      if (!is_unique || !write_child(value, key, start, watched, drop)) return fail_within(key);
    }
    members_.resize(first);
    return close('}');
  }

  std::string* out_ = nullptr;
  const PointerSet* dropped_ = nullptr;
  bool in_dropped_ = false;
  std::vector<Member> members_;
  std::string pointer_;
  Problem problem_;
};

bool has_shape(dom::element value, JsonMessage::Shape shape) {
  using enum JsonMessage::Shape;
  if (shape == any) return true;
  if (shape == object) return value.is_object();
  if (!value.is_array()) return false;
  if (shape == array) return true;
  const dom::array items = value.get_array().value_unsafe();
  return std::all_of(items.begin(), items.end(),
                     [](dom::element item) { return item.is_string(); });
}

// The value that a pointer names, or its nearest ancestor that exists.
const JsonValue& value_near(const JsonValue& value, std::string_view pointer) {
  for (std::size_t index = 0; index < value.children.size(); ++index) {
    const JsonValue& child = value.children[index];
    std::string token;
    append_pointer_token(token, value.kind == JsonValue::Kind::object ? child.key : cat(index));
    if (pointer.substr(0, pointer.find('/', 1)) == token) {
      return value_near(child, pointer.substr(token.size()));
    }
  }
  return value;
}

// The fast parser refuses a whole text for one huge number, without saying where it is.
bool find_huge_number(const JsonValue& value, std::string& pointer) {
  if (value.kind == JsonValue::Kind::fraction) {
    return value.text.find_first_of(".eE") == std::string::npos;
  }
  const std::size_t size = pointer.size();
  for (std::size_t index = 0; index < value.children.size(); ++index) {
    const JsonValue& child = value.children[index];
    append_pointer_token(pointer, value.kind == JsonValue::Kind::object ? child.key : cat(index));
    if (find_huge_number(child, pointer)) return true;
    pointer.erase(size);
  }
  return false;
}

}  // namespace

struct JsonMessage::Impl {
  [[nodiscard]] std::optional<dom::element> find(std::string_view key) const {
    if (key == kWhole) return root;
    for (const auto& [name, value] : members) {
      if (name == key && !value.is_null()) return value;
    }
    return std::nullopt;
  }

  void fail(std::string_view key, std::string_view message) {
    if (!problem) problem = {pointer_to(key), std::string(message)};
  }

  void fail_expected(std::string_view key, std::string_view expected) {
    if (problem) return;
    const std::optional<dom::element> value = find(key);
    fail(key, cat("expected ", expected, ", found ",
                  value ? excerpt(simdjson::minify(*value), 60) : "nothing"));
  }

  template <class T>
  T read(std::string_view key, std::string_view expected) {
    T result{};
    const std::optional<dom::element> value = find(key);
    if (!value || value->get(result) != simdjson::SUCCESS) fail_expected(key, expected);
    return result;
  }

  std::optional<dom::element> shaped(std::string_view key, Shape shape) {
    const std::optional<dom::element> value = find(key);
    if (value && has_shape(*value, shape)) return value;
    constexpr std::string_view kNames[] = {"a value", "an object", "an array", "a list of strings"};
    fail_expected(key, kNames[static_cast<std::size_t>(shape)]);
    return std::nullopt;
  }

  void write(std::string_view key, Shape shape, const PointerSet* dropped, std::string& out) {
    const std::optional<dom::element> given = find(key);
    // Lua and PHP have one empty table for both.
    if (given && shape != Shape::any && key != kWhole && is_empty_container(*given)) {
      out = shape == Shape::object ? "{}" : "[]";
      return;
    }
    const std::optional<dom::element> value =
        given && has_shape(*given, shape) ? given : shaped(key, shape);
    const auto found = value ? canonicaliser.write(*value, dropped, out) : std::nullopt;
    if (found && !problem) problem = {pointer_to(key) + found->pointer, found->message};
    if (found || !value) out.clear();
  }

  void list_members() {
    const dom::object object = root->get_object().value_unsafe();
    for (const auto [key, value] : object) {
      members.emplace_back(key, value);
    }
    const auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };
    std::sort(members.begin(), members.end(), by_key);
    for (std::size_t at = 1; at < members.size(); ++at) {
      if (members[at - 1].first == members[at].first) fail(members[at].first, "duplicate key");
    }
  }

  dom::parser parser;
  std::string padded;
  std::string_view text;
  std::optional<dom::element> root;
  std::vector<std::pair<std::string_view, dom::element>> members;
  Canonicaliser canonicaliser;
  std::optional<Problem> problem;
};

JsonMessage::JsonMessage() : impl_(std::make_unique<Impl>()) {
  LOCKSTEP_CHECK(impl_->parser.allocate(1024, kMaxJsonDepth + 1) == simdjson::SUCCESS);
}
JsonMessage::JsonMessage(JsonMessage&&) noexcept = default;
JsonMessage::~JsonMessage() = default;

void JsonMessage::parse(std::string_view text, Shape shape) {
  Impl& self = *impl_;
  self.text = text;
  self.problem.reset();
  self.root.reset();
  self.members.clear();
  self.padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  dom::element root;
  if (const auto error = self.parser.parse(self.padded.data(), text.size(), false).get(root)) {
    return fail(kWhole, cat("not valid JSON (", simdjson::error_message(error), ")"));
  }
  self.root = root;
  if (self.shaped(kWhole, shape) && root.is_object()) self.list_members();
}

void JsonMessage::take_whole_floats(bool wanted) {
  impl_->canonicaliser.takes_whole_floats = wanted;
}

bool JsonMessage::has(std::string_view key) const { return impl_->find(key).has_value(); }

bool JsonMessage::boolean(std::string_view key) { return impl_->read<bool>(key, "true or false"); }

std::uint64_t JsonMessage::unsigned_integer(std::string_view key) {
  const std::optional<dom::element> value = impl_->find(key);
  if (value && value->is_uint64()) [[likely]] {
    return value->get_uint64().value_unsafe();
  }
  if (const auto number = value ? whole_float(*value) : std::nullopt; number && *number >= 0) {
    if (!impl_->canonicaliser.takes_whole_floats) fail(key, whole_float_remedy(*number));
    return *number;
  }
  return impl_->read<std::uint64_t>(key, "an integer that is not negative");
}

std::string_view JsonMessage::string(std::string_view key) {
  return impl_->read<std::string_view>(key, "a string");
}

void JsonMessage::canonical(std::string_view key, Shape shape, std::string& out) {
  impl_->write(key, shape, nullptr, out);
}

void JsonMessage::canonical_state(std::string_view key, const PointerSet& volatile_fields,
                                  std::string& out) {
  impl_->write(key, Shape::object, &volatile_fields, out);
}

void JsonMessage::fail(std::string_view key, std::string_view message) {
  impl_->fail(key, message);
}

bool JsonMessage::failed() const { return impl_->problem.has_value(); }

void JsonMessage::forget_failure() { impl_->problem.reset(); }

absl::Status JsonMessage::status(std::string_view name, std::size_t line) const {
  if (!failed()) return absl::OkStatus();
  Problem problem = *impl_->problem;
  std::size_t byte = 1;
  if (impl_->text.size() <= kMaxLocatedBytes) {
    LOCKSTEP_ASSIGN(const JsonValue root, parse_json(impl_->text, name, line));
    if (!impl_->root && find_huge_number(root, problem.pointer)) {
      problem.message = "outside the 64-bit range; split it, or write it as a string";
    }
    const JsonValue& culprit = value_near(root, problem.pointer);
    line = culprit.line;
    byte = culprit.byte;
  }
  return bad_input(cat(name, ":", line, ": byte ", byte, ": ", excerpt(problem.pointer, 200),
                       problem.pointer.empty() ? "" : ": ", problem.message));
}

}  // namespace lockstep
