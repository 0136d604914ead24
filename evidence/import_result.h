#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "canonical/sha256.h"
#include "evidence/checked_reader.h"

namespace lockstep {

class JsonWriter;

/// "sha256:HEX": how imports, inventories and claims cite a file.
[[nodiscard]] std::string evidence_id(const Digest& digest);

struct ImportSource {
  std::string name;  ///< Without its folder, so that the result is the same on every machine.
  std::uint64_t size = 0;
  Digest sha256;
  std::vector<ByteRange> unknown;
};

struct ImportWarning {
  std::string source;
  std::uint64_t offset = 0;
  std::string message;

  /// "SOURCE: offset 0x1F: MESSAGE".
  [[nodiscard]] std::string text() const;
};

/// Where imported data came from, and how much of it was understood.
///
///     ImportResult result{.parser = "efp", .parser_version = 1, .schema_version = 1};
///     ... read ...
///     LOCKSTEP_TRY(result.add_source(reader));
struct ImportResult {
  static constexpr int kFormatVersion = 1;
  static constexpr std::size_t kMaxWarnings = 1000;

  /// Call it when the reading is over. Returns the reader's refusal, if it has one.
  absl::Status add_source(const CheckedReader& reader);
  /// Past kMaxWarnings, a warning is only counted.
  void warn(const CheckedReader& reader, std::uint64_t offset, std::string message);
  [[nodiscard]] std::uint64_t unknown_bytes() const;

  /// Writes these members into an open object, to which the caller adds its "data":
  /// "format":"lockstep-import", "version", "parser", "parser_version", "schema_version",
  /// "sources":[{"name","size","sha256","unknown":[{"offset","size"}]}], "evidence":[ids],
  /// "warnings":[{"source","offset","message"}] and "omitted_warnings".
  void write_fields(JsonWriter& json) const;

  std::string parser;
  /// Rises when the same bytes would give other data.
  int parser_version = 1;
  /// Rises when the shape of "data" changes.
  int schema_version = 1;
  std::vector<ImportSource> sources;
  /// Evidence ids: one for each source, and any that the importer adds.
  std::vector<std::string> evidence;
  std::vector<ImportWarning> warnings;
  std::uint64_t omitted_warnings = 0;
};

/// A normal form with its provenance.
template <class Data>
struct Imported {
  ImportResult result;
  Data data;
};

}  // namespace lockstep
