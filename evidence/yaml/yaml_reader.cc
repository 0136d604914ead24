#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/json_text.h"
#include "base/os/file.h"
#include "base/text.h"
#include "base/text/odd_space.h"
#include "evidence/yaml/yaml.h"

namespace lockstep {
namespace {

using Kind = JsonValue::Kind;

constexpr std::size_t kMaxYamlBytes = std::size_t{64} << 20;
// Aliases of aliases grow exponentially, so what they copy has a budget.
constexpr std::size_t kMaxAliasBytes = std::size_t{64} << 20;

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

JsonValue plain_scalar(const std::string& text) {
  if (text == "true" || text == "True" || text == "TRUE") return {Kind::boolean, "", "true"};
  if (text == "false" || text == "False" || text == "FALSE") return {Kind::boolean, "", "false"};
  const std::string sign = text.starts_with('-') ? "-" : "";
  std::string_view digits = std::string_view(text).substr(text.starts_with('+') ? 1 : sign.size());
  const std::string_view whole = digits.substr(0, digits.find('.'));
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  if (is_hex || (is_digits(whole) && (whole.size() == 1 || whole[0] != '0'))) {
    if (!is_hex && whole != digits && is_digits(digits.substr(whole.size() + 1))) {
      return {Kind::fraction, "", cat(sign, digits)};
    }
    digits.remove_prefix(is_hex ? 2 : 0);
    std::uint64_t number = 0;
    const auto [end, error] =
        std::from_chars(digits.begin(), digits.end(), number, is_hex ? 16 : 10);
    if (error == std::errc() && end == digits.end()) {
      return {Kind::integer, "", cat(number == 0 ? "" : sign, number)};
    }
  }
  return {Kind::string, "", text};
}

// yaml-cpp can only be stopped by an exception, so refusals are thrown, and caught in parse_yaml.
class YamlTreeBuilder final : public YAML::EventHandler {
 public:
  JsonValue take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) refuse(mark, "expected one YAML document, found a second");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(placed({Kind::null, "", "null"}, mark), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    refuse_tag(mark, tag);
    const bool is_typed = tag == "?" && !expects_key();
    add(placed(is_typed ? plain_scalar(text) : JsonValue{Kind::string, "", text}, mark), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(mark, "an alias cannot refer to a value that contains it");
    charge_copy(found->second, open_.size());
    add(placed(found->second, mark), YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Kind::array, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Kind::object, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    JsonValue value;
    YAML::anchor_t anchor;
    std::optional<JsonValue> key;
    std::set<std::string> keys;
  };

  [[noreturn]] static void refuse(const YAML::Mark& mark, const std::string& message) {
    throw YAML::ParserException(mark, message);
  }
  [[noreturn]] static void refuse(const JsonValue& value, const std::string& message) {
    YAML::Mark mark;
    mark.line = static_cast<int>(value.line) - 1;
    mark.column = static_cast<int>(value.byte) - 1;
    refuse(mark, message);
  }
  static void refuse_tag(const YAML::Mark& mark, const std::string& tag) {
    if (tag != "?" && tag != "!" && tag != "tag:yaml.org,2002:str") {
      refuse(mark, "YAML tags are not supported");
    }
  }
  static JsonValue placed(JsonValue value, const YAML::Mark& mark) {
    value.line = static_cast<std::size_t>(mark.line) + 1;
    value.byte = static_cast<std::size_t>(mark.column) + 1;
    return value;
  }

  [[nodiscard]] bool expects_key() const {
    return !open_.empty() && open_.back().value.kind == Kind::object && !open_.back().key;
  }

  void charge_copy(const JsonValue& value, std::size_t depth) {
    copied_bytes_ += sizeof value + value.key.size() + value.text.size();
    if (copied_bytes_ > kMaxAliasBytes || depth > kMaxJsonDepth) {
      refuse(value, "aliases make this document too large");
    }
    for (const JsonValue& child : value.children) charge_copy(child, depth + 1);
  }

  void open(Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    refuse_tag(mark, tag);
    if (open_.size() >= kMaxJsonDepth) refuse(mark, cat("nested deeper than ", kMaxJsonDepth));
    open_.push_back({placed({kind}, mark), anchor});
  }

  void close() {
    Collection closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.value), closed.anchor);
  }

  void add(JsonValue value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge_copy(value, 0);
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (expects_key()) {
      add_key(std::move(value));
    } else {
      if (std::optional<JsonValue> key = std::exchange(open_.back().key, std::nullopt)) {
        value.key = key->text;
        value.line = key->line;
        value.byte = key->byte;
      }
      open_.back().value.children.push_back(std::move(value));
    }
  }

  void add_key(JsonValue key) {
    if (key.kind != Kind::string) {
      refuse(key, "expected a plain key; put quotes around text that starts with { or [");
    }
    if (find_odd_space(key.text) == 0) refuse(key, cat("this line is indented with ", kOddSpace));
    if (!open_.back().keys.insert(key.text).second) {
      refuse(key, cat("duplicate key '", excerpt(key.text, 60), "'"));
    }
    open_.back().key = std::move(key);
  }

  JsonValue root_{Kind::null, "", "null"};
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, JsonValue> anchors_;
  std::size_t copied_bytes_ = 0;
  bool started_ = false;
};

absl::Status check_characters(std::string_view text, const std::string& name) {
  std::size_t line = 1, line_start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = utf8_sequence_length(text.substr(at));
    const auto byte = static_cast<unsigned char>(text[at]);
    if (length == 0 || (byte < ' ' && byte != '\n' && byte != '\t')) {
      return bad_input(cat(name, ":", line, ": byte ", at - line_start + 1, ": ",
                           length == 0 ? "not UTF-8" : "a control character"));
    }
    if (at == line_start && text.substr(at).starts_with("```")) {
      return bad_input(
          cat(name, ":", line, ": byte 1: remove the Markdown fence, and any text outside it"));
    }
    at += length;
    if (byte == '\n') {
      ++line;
      line_start = at;
    }
  }
  return absl::OkStatus();
}

// What may have caused a syntax error, and cannot be seen.
std::string invisible_cause(std::string_view text) {
  if (const std::size_t at = find_odd_space(text); at < text.size()) {
    return cat("; line ", 1 + std::ranges::count(text.substr(0, at), '\n'), " holds ", kOddSpace);
  }
  return text.find("\n\t") == std::string::npos ? "" : "; YAML cannot be indented with tabs";
}

absl::StatusOr<JsonDocument> parse_yaml(std::string text, const std::string& name) {
  // YAML ends a line at a lone CR too, but yaml-cpp does not.
  text = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  LOCKSTEP_TRY(check_characters(text, name));
  const auto lines = 1 + std::count(text.begin(), text.end(), '\n') - text.ends_with('\n');
  // yaml-cpp takes the end of the file for a closing quote, but not an end-of-document mark.
  std::istringstream stream(cat(text, text.ends_with('\n') ? "" : "\n", "...\n"));
  YamlTreeBuilder builder;
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const bool is_at_end = error.mark.line >= lines;
    const auto at = static_cast<std::size_t>(error.mark.pos);
    const bool is_question_mark = at < text.size() && text[at] == '?';
    return bad_input(
        cat(name, ":", is_at_end ? lines : std::max(error.mark.line + 1, 1), ": byte ",
            std::max(error.mark.column + 1, 1), ": ",
            is_at_end ? "the file ends inside a quotation or a bracket" : error.msg,
            is_question_mark ? "; between brackets, put quotes around text with a ?" : "",
            error.msg.ends_with(kOddSpace) ? "" : invisible_cause(text)));
  }
  JsonValue root = builder.take();
  if (root.kind == Kind::null) root.line = 1;
  return JsonDocument(std::move(root), name);
}

}  // namespace

absl::StatusOr<JsonDocument> load_yaml(const std::string& path) {
  LOCKSTEP_ASSIGN(std::string text, read_text(path, kMaxYamlBytes));
  // yaml-cpp reads most JSON, but not surrogate pairs or indentation by tabs.
  absl::StatusOr<JsonDocument> json = JsonDocument::parse(text, path);
  if (json.ok() || path.ends_with(".json")) return json;
  return parse_yaml(std::move(text), path);
}

std::string text_of(const JsonNode& node) {
  if (node.is(Kind::integer) || node.is(Kind::fraction)) return node.json();
  std::string text = node.string();
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) node.fail("must not be blank");
  if (text.find('\0') != std::string::npos) node.fail("must not contain a zero byte");
  return text;
}

std::string optional_text_of(const JsonNode& node) { return node.exists() ? text_of(node) : ""; }

Digest digest_of(const JsonNode& node) {
  constexpr std::string_view kPrefix = "sha256:";
  const std::string text = text_of(node);
  const auto digest = Digest::from_hex(text.substr(text.starts_with(kPrefix) ? kPrefix.size() : 0));
  if (!digest) node.fail(cat("expected a SHA-256 of 64 hex digits, found ", excerpt(text, 80)));
  return digest.value_or(Digest());
}

std::vector<JsonNode> one_or_more(const JsonNode& node) {
  return !node.exists() || node.is(Kind::array) ? node.items() : std::vector{node};
}

std::vector<std::string> texts_of(const JsonNode& node) {
  std::vector<std::string> texts;
  for (const JsonNode& item : one_or_more(node)) texts.push_back(text_of(item));
  return texts;
}

}  // namespace lockstep
