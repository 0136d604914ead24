#include "evidence/import_result.h"

#include "base/json_writer.h"

namespace lockstep {
namespace {

std::string name_without_folder(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

void write_source(JsonWriter& json, const ImportSource& source) {
  json.begin_object().field("name", source.name).field("size", source.size);
  json.field("sha256", source.sha256.hex()).key("unknown").begin_array();
  for (const ByteRange& range : source.unknown) {
    json.begin_object().field("offset", range.offset).field("size", range.size).end_object();
  }
  json.end_array().end_object();
}

}  // namespace

std::string evidence_id(const Digest& digest) { return "sha256:" + digest.hex(); }

std::string ImportWarning::text() const {
  return source + ": offset " + hex_number(offset) + ": " + message;
}

absl::Status ImportResult::add_source(const CheckedReader& reader) {
  LOCKSTEP_TRY(reader.status());
  sources.push_back({name_without_folder(reader.name()), reader.size(), sha256(reader.all_bytes()),
                     reader.unknown_ranges()});
  evidence.push_back(evidence_id(sources.back().sha256));
  return absl::OkStatus();
}

void ImportResult::warn(const CheckedReader& reader, std::uint64_t offset, std::string message) {
  if (warnings.size() < kMaxWarnings) {
    warnings.push_back({name_without_folder(reader.name()), offset, std::move(message)});
  } else {
    ++omitted_warnings;
  }
}

std::uint64_t ImportResult::unknown_bytes() const {
  std::uint64_t total = 0;
  for (const ImportSource& source : sources) {
    for (const ByteRange& range : source.unknown) total += range.size;
  }
  return total;
}

void ImportResult::write_fields(JsonWriter& json) const {
  json.field("format", "lockstep-import").field("version", kFormatVersion);
  json.field("parser", parser).field("parser_version", parser_version);
  json.field("schema_version", schema_version).key("sources").begin_array();
  for (const ImportSource& source : sources) write_source(json, source);
  json.end_array().field("evidence", evidence).key("warnings").begin_array();
  for (const ImportWarning& warning : warnings) {
    json.begin_object().field("source", warning.source).field("offset", warning.offset);
    json.field("message", warning.message).end_object();
  }
  json.end_array().field("omitted_warnings", omitted_warnings);
}

}  // namespace lockstep
