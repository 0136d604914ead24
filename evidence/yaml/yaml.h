#pragma once

#include <string>
#include <string_view>

#include "base/json_document.h"
#include "base/status.h"
#include "canonical/sha256.h"

namespace lockstep {

/// Reads one YAML or JSON document. Only true, false, null and decimal or 0x numbers have a type:
/// "no", "007" and "1e5" stay text. Duplicate keys, tags and a second document are refused.
absl::StatusOr<JsonDocument> load_yaml(const std::string& path);

/// The JSON text as block-style YAML, with every string that could pass for another type quoted.
[[nodiscard]] std::string yaml_from_json(std::string_view json);

/// A name, version or hash that is not blank, even if it happens to look like a number.
[[nodiscard]] std::string text_of(const JsonNode& node);
[[nodiscard]] std::string optional_text_of(const JsonNode& node);

/// 64 hex digits in either case, with or without "sha256:" before them.
[[nodiscard]] Digest digest_of(const JsonNode& node);

/// An array's elements, or else the node itself. Absent gives none.
[[nodiscard]] std::vector<JsonNode> one_or_more(const JsonNode& node);
[[nodiscard]] std::vector<std::string> texts_of(const JsonNode& node);

}  // namespace lockstep
