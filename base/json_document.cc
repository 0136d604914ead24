#include "base/json_document.h"

#include <algorithm>
#include <charconv>

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"
#include "base/text/odd_space.h"

namespace lockstep {
namespace {

void write_value(const JsonValue& value, JsonWriter& json) {
  if (value.kind == JsonValue::Kind::object) {
    json.begin_object();
    for (const JsonValue& member : value.children) write_value(member, json.key(member.key));
    json.end_object();
  } else if (value.kind == JsonValue::Kind::array) {
    json.begin_array();
    for (const JsonValue& item : value.children) write_value(item, json);
    json.end_array();
  } else if (value.kind == JsonValue::Kind::string) {
    json.value(value.text);
  } else {
    json.raw(value.text);
  }
}

template <class Integer>
bool read_integer(const std::string& text, Integer& out) {
  return std::from_chars(text.data(), text.data() + text.size(), out).ec == std::errc();
}

bool holds_odd_space(const JsonValue& value) {
  return find_odd_space(value.key) < value.key.size() ||
         find_odd_space(value.text) < value.text.size();
}

bool is_container(JsonValue::Kind kind) {
  return kind == JsonValue::Kind::array || kind == JsonValue::Kind::object;
}

}  // namespace

absl::StatusOr<JsonDocument> JsonDocument::load(const std::string& path) {
  LOCKSTEP_ASSIGN(const std::string text, read_text(path));
  return parse(text, path);
}

absl::StatusOr<JsonDocument> JsonDocument::parse(std::string_view text, std::string name,
                                                 std::size_t first_line) {
  LOCKSTEP_ASSIGN(JsonValue root, parse_json(text, name, first_line));
  return JsonDocument(std::move(root), std::move(name));
}

JsonDocument::JsonDocument(JsonValue root, std::string name)
    : shared_(std::make_unique<Shared>(Shared{std::move(root), std::move(name), {}})) {}

JsonNode JsonDocument::root() const { return {shared_.get(), &shared_->root, "", true}; }

JsonNode JsonNode::operator[](std::string_view key) const {
  std::string pointer = pointer_;
  append_pointer_token(pointer, key);
  if (exists_ && expect(Kind::object, "an object")) {
    for (const JsonValue& member : value_->children) {
      if (member.key == key) return {document_, &member, std::move(pointer), true};
    }
  }
  return {document_, value_, std::move(pointer), false};
}

std::vector<JsonNode> JsonNode::children() const {
  std::vector<JsonNode> nodes;
  for (const JsonValue& child : value_->children) {
    std::string pointer = pointer_;
    append_pointer_token(pointer, is(Kind::object) ? child.key : cat(nodes.size()));
    nodes.push_back({document_, &child, std::move(pointer), true});
  }
  return nodes;
}

std::vector<JsonNode> JsonNode::items() const {
  return exists_ && expect(Kind::array, "an array") ? children() : std::vector<JsonNode>();
}

std::vector<JsonNode> JsonNode::members() const {
  std::vector<JsonNode> sorted = members_as_written();
  std::ranges::sort(sorted, {}, &JsonNode::key);
  return sorted;
}

std::vector<JsonNode> JsonNode::members_from(const JsonNode& first) const {
  std::vector<JsonNode> sorted = members();
  if (!first.exists()) return sorted;
  std::vector<std::string> names(sorted.size());
  std::ranges::transform(sorted, names.begin(), &JsonNode::key);
  const auto chosen = sorted.begin() + static_cast<std::ptrdiff_t>(first.choice(names));
  if (chosen != sorted.end()) std::rotate(sorted.begin(), chosen, chosen + 1);
  return sorted;
}

std::vector<JsonNode> JsonNode::members_as_written() const {
  return exists_ && expect(Kind::object, "an object") ? children() : std::vector<JsonNode>();
}

std::int64_t JsonNode::integer(std::int64_t low, std::int64_t high) const {
  std::int64_t number = 0;
  if (is(Kind::integer) && read_integer(value_->text, number) && number >= low && number <= high) {
    return number;
  }
  fail_expected(low == kLowest && high == kHighest ? "an integer"
                : high == kHighest                 ? cat("an integer of at least ", low)
                                                   : cat("an integer from ", low, " to ", high));
  return std::max(low, std::min<std::int64_t>(0, high));
}

std::int64_t JsonNode::integer_or(std::int64_t fallback, std::int64_t low,
                                  std::int64_t high) const {
  return exists_ ? integer(low, high) : fallback;
}

std::uint64_t JsonNode::unsigned_integer() const {
  std::uint64_t number = 0;
  if (!is(Kind::integer) || !read_integer(value_->text, number)) {
    fail_expected("an integer that is not negative");
  }
  return number;
}

bool JsonNode::boolean() const {
  return expect(Kind::boolean, "true or false") && value_->text == "true";
}

std::string JsonNode::string() const {
  return expect(Kind::string, "a string") ? value_->text : std::string();
}

std::string JsonNode::string_or(std::string_view fallback) const {
  return exists_ ? string() : std::string(fallback);
}

std::vector<std::string> JsonNode::strings() const {
  std::vector<std::string> texts;
  for (const JsonNode& item : items()) texts.push_back(item.string());
  return texts;
}

std::size_t JsonNode::choice(std::initializer_list<std::string_view> names) const {
  return choice(std::vector<std::string>(names.begin(), names.end()));
}

std::size_t JsonNode::choice(std::span<const std::string> names) const {
  if (is(Kind::string)) {
    const auto found = std::find(names.begin(), names.end(), value_->text);
    if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  }
  fail_expected(cat("one of [", excerpt(join(names, ", "), 400), "]"));
  return 0;
}

std::string JsonNode::json() const {
  JsonWriter json;
  if (exists_) write_value(*value_, json);
  return json.take();
}

const JsonNode& JsonNode::required() const {
  if (!exists_) fail("is missing");
  return *this;
}

void JsonNode::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const JsonNode& member : members_as_written()) {
    if (std::find(keys.begin(), keys.end(), member.key()) != keys.end()) continue;
    const std::vector<std::string> known(keys.begin(), keys.end());
    member.fail(cat("unknown key", suggestion(member.key(), known)));
  }
}

std::int64_t JsonNode::format_version(std::int64_t newest) const {
  const JsonNode node = (*this)["version"];
  const std::int64_t version = node.integer(1);
  if (version <= newest) return version;
  node.fail(cat("version ", version, " needs a newer Lockstep; this one reads up to ", newest));
  return newest;
}

std::string JsonNode::place() const {
  return cat(file(), ":", value_->line, ": byte ", value_->byte, pointer_.empty() ? "" : ": ",
             excerpt(pointer_, 200));
}

void JsonNode::fail(std::string_view message) const {
  if (!document_->error.ok()) return;
  document_->error = bad_input(
      cat(place(), ": ", message, holds_odd_space(*value_) ? cat("; it holds ", kOddSpace) : ""));
}

bool JsonNode::expect(Kind kind, std::string_view expected) const {
  // Lua and PHP have one empty table for both.
  if (is_container(kind) && exists_ && is_container(value_->kind) && value_->children.empty() &&
      !pointer_.empty()) {
    return true;
  }
  if (!is(kind)) fail_expected(expected);
  return is(kind);
}

void JsonNode::fail_expected(std::string_view expected) const {
  if (!document_->error.ok()) return;
  const std::string& text = value_->text;
  const bool is_whole =
      is(Kind::fraction) && text.ends_with(".0") && expected.starts_with("an integer");
  fail(cat("expected ", expected, ", found ", exists_ ? excerpt(json(), 60) : "nothing",
           is_whole ? cat("; write ", excerpt(text.substr(0, text.size() - 2), 60)) : ""));
}

}  // namespace lockstep
