#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep {

/// The most bytes that write_json_string produces for a text of `size` bytes.
[[nodiscard]] constexpr std::size_t max_json_string_size(std::size_t size) { return 2 + 6 * size; }

/// The length of the well-formed UTF-8 sequence that starts `text`, or 0 if there is none.
[[nodiscard]] constexpr std::size_t utf8_sequence_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
  const unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  for (std::size_t at = 2; at < length; ++at) {
    if ((byte(at) & 0xC0) != 0x80) return 0;
  }
  return length;
}

/// Writes `text` quoted and escaped as Python's json.dumps(ensure_ascii=False) does, and returns
/// the end. A byte that is not UTF-8 becomes U+FFFD, so the result is always valid JSON.
constexpr char* write_json_string(std::string_view text, char* out) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto put = [&](std::string_view piece) {
    for (const char c : piece) *out++ = c;
  };
  *out++ = '"';
  for (std::size_t at = 0; at < text.size();) {
    const auto byte = static_cast<unsigned char>(text[at]);
    std::size_t length = 1;
    if (byte >= 0x80) {
      length = utf8_sequence_length(text.substr(at));
      put(length == 0 ? "\xEF\xBF\xBD" : text.substr(at, length));
    } else if (byte >= 0x20 && byte != '"' && byte != '\\') {
      *out++ = text[at];
    } else if (const std::size_t escape = kEscaped.find(text[at]); escape < kEscaped.size()) {
      *out++ = '\\';
      *out++ = kEscapes[escape];
    } else {
      put("\\u00");
      *out++ = kDigits[byte >> 4];
      *out++ = kDigits[byte & 15];
    }
    at += length == 0 ? 1 : length;
  }
  *out++ = '"';
  return out;
}

inline void append_json_string(std::string& out, std::string_view text) {
  const std::size_t start = out.size();
  out.resize(start + max_json_string_size(text.size()));
  out.resize(static_cast<std::size_t>(write_json_string(text, out.data() + start) - out.data()));
}

[[nodiscard]] inline std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

/// Appends "/KEY" to a JSON Pointer, escaped as RFC 6901 says.
inline void append_pointer_token(std::string& pointer, std::string_view key) {
  pointer += '/';
  for (const char c : key) {
    if (c == '~' || c == '/') pointer += '~';
    pointer += c == '~' ? '0' : c == '/' ? '1' : c;
  }
}

}  // namespace lockstep
