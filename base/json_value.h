#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// How the error of parse_json ends if more text could have mended it.
inline constexpr std::string_view kJsonEndsEarly = "not valid JSON (unexpected end of input)";

/// The deepest nesting that any JSON input may have.
inline constexpr std::size_t kMaxJsonDepth = 256;

/// A parsed value that remembers where it stood. Read it through JsonNode.
struct JsonValue {
  enum class Kind : std::uint8_t { null, boolean, integer, fraction, string, array, object };

  Kind kind = Kind::null;
  std::string key;   ///< Its name, if its parent is an object.
  std::string text;  ///< A string's content, or any other scalar as it was written.
  std::vector<JsonValue> children;
  std::size_t line = 1;
  std::size_t byte = 1;  ///< Within the line, from 1.
  /// Its file, in a document that was merged from several; else null.
  std::shared_ptr<const std::string> file;
};

/// Parses one JSON text, refusing duplicate keys and invalid Unicode. An error reads
/// "NAME:LINE: byte N: POINTER: what is wrong", with lines counted from `first_line`.
absl::StatusOr<JsonValue> parse_json(std::string_view text, std::string_view name,
                                     std::size_t first_line = 1);

}  // namespace lockstep
