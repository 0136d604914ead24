#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/check.h"
#include "evidence/yaml/yaml.h"

namespace lockstep {
namespace {

// Whether every YAML reader, of version 1.1 too, takes this for a string when it has no quotes.
bool is_plain_word(const std::string& text) {
  constexpr std::string_view kTyped[] = {"y",   "n",    "yes",   "no",  "on",
                                         "off", "true", "false", "null"};
  const auto is_word_part = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-./").find(c) != std::string_view::npos;
  };
  return !text.empty() && absl::ascii_isalpha(text[0]) && std::ranges::all_of(text, is_word_part) &&
         !Digest::from_hex(text) && std::ranges::count(kTyped, absl::AsciiStrToLower(text)) == 0;
}

void emit_text(const std::string& text, YAML::Emitter& out) {
  out << (is_plain_word(text) ? YAML::Auto : YAML::DoubleQuoted) << text;
}

void emit(const JsonValue& value, YAML::Emitter& out) {
  const bool is_object = value.kind == JsonValue::Kind::object;
  if (value.kind == JsonValue::Kind::string) {
    emit_text(value.text, out);
  } else if (value.kind == JsonValue::Kind::null) {
    out << YAML::Null;
  } else if (!is_object && value.kind != JsonValue::Kind::array) {
    out << value.text;
  } else {
    out << (value.children.empty() ? YAML::Flow : YAML::Block)
        << (is_object ? YAML::BeginMap : YAML::BeginSeq);
    for (const JsonValue& child : value.children) {
      if (is_object) emit_text(child.key, out);
      emit(child, out);
    }
    out << (is_object ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

std::string yaml_from_json(std::string_view json) {
  const absl::StatusOr<JsonValue> value = parse_json(json, "JSON");
  LOCKSTEP_CHECK(value.ok());
  YAML::Emitter out;
  emit(*value, out);
  return std::string(out.c_str()) + "\n";
}

}  // namespace lockstep
