#include "canonical/children.h"

#include "base/check.h"
#include "base/text.h"

namespace lockstep {
namespace {

std::size_t quoted_size(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  LOCKSTEP_CHECK(at < text.size());
  return at + 1;
}

// Of the value that starts `text`, which ends at a comma or with the text.
std::size_t value_size(std::string_view text) {
  std::size_t at = 0;
  for (int depth = 0; at < text.size() && (depth > 0 || text[at] != ',');) {
    const char c = text[at];
    depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    at += c == '"' ? quoted_size(text.substr(at)) : 1;
  }
  return at;
}

}  // namespace

Children::Children(std::string_view json) : is_object_(json.starts_with('{')) {
  if (is_object_ || json.starts_with('[')) rest_ = json.substr(1, json.size() - 2);
}

bool Children::next() {
  if (rest_.empty()) return false;
  if (is_object_) {
    const std::size_t key_size = quoted_size(rest_);
    name_ = unquoted(rest_.substr(0, key_size));
    rest_ = rest_.substr(key_size + 1);
  } else {
    name_ = std::to_string(index_++);
  }
  value_ = rest_.substr(0, value_size(rest_));
  rest_.remove_prefix(std::min(value_.size() + 1, rest_.size()));
  return true;
}

std::string unquoted(std::string_view json) {
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  std::string text;
  for (std::size_t at = 1; at + 1 < json.size(); ++at) {
    if (json[at] != '\\') {
      text += json[at];
    } else if (json[++at] == 'u') {  // Only ever \u00XX.
      text += from_hex(json.substr(at + 3, 2)).value();
      at += 4;
    } else {
      text += kEscaped.at(kEscapes.find(json[at]));
    }
  }
  return text;
}

}  // namespace lockstep
