#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/json_value.h"
#include "base/text.h"
#include "base/text/odd_space.h"

namespace lockstep {
namespace {

using Json = nlohmann::json;

// The SAX interface reports no positions, so the input iterator publishes how far it has read.
struct WatchedIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *at; }
  WatchedIterator& operator++() {
    *read_to = ++at;
    return *this;
  }
  bool operator==(const WatchedIterator& other) const { return at == other.at; }

  const char* at;
  const char** read_to;
};

// The parser's token runs from the start of the last string or number up to the fault.
bool ends_inside_string(std::string_view token) {
  for (std::size_t at = 1; at + 1 < token.size(); at += token[at] == '\\' ? 2 : 1) {
    if (token[at] == '"') return false;
  }
  return token.starts_with('"');
}

// Of a string up to its fault: whether that is a stray byte, or half of a surrogate pair.
bool is_bad_unicode(std::string_view token) {
  for (std::size_t at = 0, length = 0; at < token.size(); at += length) {
    length = utf8_sequence_length(token.substr(at));
    if (length == 0) return true;
  }
  const std::string_view end = token.substr(token.size() - std::min<std::size_t>(token.size(), 12));
  return end.find("\\ud") < end.size() || end.find("\\uD") < end.size();
}

class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, std::string_view name, std::size_t first_line)
      : text_(text), name_(name), read_to_(text.data()), line_(first_line) {}

  absl::StatusOr<JsonValue> build() {
    // The parser takes a zero byte for the end of the input, which would hide what follows.
    if (const std::size_t zero = text_.find('\0'); zero != std::string_view::npos) {
      advance_to(zero);
      fail("a zero byte is not valid JSON");
      return error_;
    }
    Json::sax_parse(WatchedIterator{text_.data(), &read_to_},
                    WatchedIterator{text_.data() + text_.size(), &read_to_}, this);
    if (!error_.ok()) return error_;
    return std::move(root_);
  }

  bool null() { return add(JsonValue::Kind::null, "null"); }
  bool boolean(bool value) { return add(JsonValue::Kind::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(JsonValue::Kind::integer, cat(value)); }
  bool number_unsigned(std::uint64_t value) { return add(JsonValue::Kind::integer, cat(value)); }
  bool number_float(double, const std::string& text) {
    return add(JsonValue::Kind::fraction, text);
  }
  bool string(std::string& text) { return add(JsonValue::Kind::string, std::move(text)); }
  bool binary(Json::binary_t&) { return fail("binary data is not JSON"); }
  bool start_object(std::size_t) { return open(JsonValue::Kind::object); }
  bool start_array(std::size_t) { return open(JsonValue::Kind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    advance_to_token();
    key_ = name;
    has_key_ = true;
    if (!open_.back().keys.insert(name).second) {
      return fail("duplicate key; give each key of an object once");
    }
    finish_token();
    return true;
  }

  bool parse_error(std::size_t position, const std::string& token, const std::exception&) {
    advance_to(std::min(position == 0 ? 0 : position - 1, text_.size()));
    if (offset_ == text_.size()) return fail(kJsonEndsEarly);
    if (ends_inside_string(token) && is_bad_unicode(token)) {
      return fail("invalid Unicode; write text as UTF-8");
    }
    const std::string_view rest =
        text_.substr(offset_, text_.find_first_of("\r\n", offset_) - offset_);
    const std::string unexpected =
        rest.empty() ? "the line ends inside a value" : cat("unexpected '", excerpt(rest, 20), "'");
    return fail(cat("not valid JSON (", usual_cause().value_or(unexpected), ")"));
  }

 private:
  // What people tend to leave in a file, which the parser only calls unexpected.
  [[nodiscard]] std::optional<std::string_view> usual_cause() const {
    const std::string_view rest = text_.substr(offset_);
    const std::size_t last = text_.substr(0, offset_).find_last_not_of(" \t\r\n");
    const char before = last == std::string_view::npos ? ' ' : text_[last];
    if (rest.starts_with("```")) return "remove the Markdown fence";
    if (find_odd_space(rest.substr(0, 3)) == 0) return "this is a no-break space; type a plain one";
    if (rest.starts_with("\u201C") || rest.starts_with("\u201D"))
      return "this is a curly quote; type a plain one";
    if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#')) {
      return "it cannot hold a comment";
    }
    if (before == ',' && (rest.starts_with('}') || rest.starts_with(']'))) {
      return "remove the comma before this bracket";
    }
    if (before == '}' && rest.starts_with('{') && text_[offset_ - 1] == '\r') {
      return "the lines end in a bare CR; save the file with LF or CRLF";
    }
    return std::nullopt;
  }

  struct Open {
    JsonValue* value;
    std::set<std::string> keys;
  };

  void advance_to(std::size_t offset) {
    for (; offset_ < offset; ++offset_) {
      if (text_[offset_] != '\n') continue;
      ++line_;
      line_start_ = offset_ + 1;
    }
  }

  void advance_to_token() {
    advance_to(std::min(text_.find_first_not_of(" \t\r\n,:", offset_), text_.size()));
  }

  void finish_token() { advance_to(static_cast<std::size_t>(read_to_ - text_.data())); }

  JsonValue& append(JsonValue::Kind kind, std::string text) {
    advance_to_token();
    JsonValue& value = open_.empty() ? root_ : open_.back().value->children.emplace_back();
    value = {kind, std::exchange(key_, {}), std::move(text), {}, line_, offset_ - line_start_ + 1};
    has_key_ = false;
    finish_token();
    return value;
  }

  bool add(JsonValue::Kind kind, std::string text) {
    append(kind, std::move(text));
    return true;
  }

  bool open(JsonValue::Kind kind) {
    if (open_.size() == kMaxJsonDepth) {
      open_.clear();
      return fail(cat("nested deeper than the limit of ", kMaxJsonDepth, " levels"));
    }
    open_.push_back({&append(kind, {}), {}});
    return true;
  }

  bool close() {
    open_.pop_back();
    finish_token();
    return true;
  }

  bool fail(std::string_view message) {
    std::string pointer;
    for (std::size_t depth = 0; depth < open_.size(); ++depth) {
      const JsonValue& parent = *open_[depth].value;
      const bool innermost = depth + 1 == open_.size();
      if (parent.kind == JsonValue::Kind::array) {
        pointer += cat("/", parent.children.size() - (innermost ? 0 : 1));
      } else if (!innermost || has_key_) {
        append_pointer_token(pointer, innermost ? key_ : parent.children.back().key);
      }
    }
    error_ = bad_input(cat(name_, ":", line_, ": byte ", offset_ - line_start_ + 1, ": ",
                           excerpt(pointer, 200), pointer.empty() ? "" : ": ", message));
    return false;
  }

  std::string_view text_;
  std::string_view name_;
  const char* read_to_;
  std::size_t offset_ = 0;
  std::size_t line_;
  std::size_t line_start_ = 0;
  JsonValue root_;
  std::vector<Open> open_;
  std::string key_;
  bool has_key_ = false;
  absl::Status error_;
};

}  // namespace

absl::StatusOr<JsonValue> parse_json(std::string_view text, std::string_view name,
                                     std::size_t first_line) {
  return TreeBuilder(text, name, first_line).build();
}

}  // namespace lockstep
