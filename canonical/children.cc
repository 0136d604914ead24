#include "canonical/children.h"

#include <bit>
#include <cstdint>
#include <cstring>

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

// Steps over whole words that hold no bracket or backslash, and notes whether a string is open.
std::size_t skip_plain_words(std::string_view text, std::size_t at, bool& in_string) {
  constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
  constexpr std::uint64_t kLow = 0x7F * kOnes;
  for (std::uint64_t word = 0; text.size() - at > sizeof word; at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
    // Each mask has the top bit of the bytes that it finds. '[' to '_' fold on to '{' to DEL.
    const std::uint64_t stops = (((word & kLow) | 0x20 * kOnes) + (0x80 - '{') * kOnes) & ~kLow;
    const std::uint64_t others = word ^ '"' * kOnes;
    const std::uint64_t quotes = ~(((others & kLow) + kLow) | others | kLow);
    in_string ^= __builtin_parityll(quotes & (stops - 1));
    if (stops != 0) return at + static_cast<std::size_t>(std::countr_zero(stops)) / 8;
  }
  return at;
}

// Of the value that starts `text`, which ends at a comma or with the text.
std::size_t value_size(std::string_view text) {
  std::size_t at = 0;
  bool in_string = false;
  for (int depth = 0; at < text.size(); ++at) {
    if (depth > 0) at = skip_plain_words(text, at, in_string);
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += c == '\\';
    } else if (c == ',' && depth == 0) {
      break;
    } else {
      depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    }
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
