#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "evidence/import_result.h"

namespace lockstep {

/// What every `extract` command is asked.
struct ExtractRequest {
  std::string input;
  std::string output;
  bool json = false;
};

/// What became of one input.
struct Extraction {
  /// For standard output: the normal form if JSON was asked for, else text that is safe to show.
  std::string text;
  std::vector<std::string> notes;
  /// The parts that could not be extracted. The rest were.
  std::vector<absl::Status> errors;
};

using ExtractionSink = std::function<void(const Extraction&)>;
using DataWriter = std::function<void(JsonWriter&)>;

/// The import result and its "data", as one line.
[[nodiscard]] std::string normal_form(const ImportResult& result, const DataWriter& write_data);

/// The normal form or the text, as the request asks, with the import's warnings as notes.
[[nodiscard]] Extraction extraction_of(const ExtractRequest& request, const ImportResult& result,
                                       const DataWriter& write_data, std::string text);

/// Writes the bytes to the request's output and returns a line that says so. Without an output it
/// returns the bytes, for printing.
absl::StatusOr<std::string> print_or_write(const ExtractRequest& request, std::string bytes);

/// An error if writing to `path` would destroy the request's input.
absl::Status refuse_to_replace_input(const ExtractRequest& request, const std::string& path);

/// Hands on a result, or the error in its place.
void deliver(const absl::StatusOr<Extraction>& extraction, const ExtractionSink& sink);

/// The parser and the sources with their evidence ids, a line each, for the head of an export.
[[nodiscard]] std::vector<std::string> provenance_lines(const ImportResult& result);

/// Compares in either letter case; `extension` is in lower case, with its dot.
[[nodiscard]] bool has_extension(std::string_view path, std::string_view extension);
[[nodiscard]] std::string without_extension(const std::string& path);

/// A request for each wanted file below the folder `request.input`. Its output has the same place
/// below `request.output` and no extension, unless that would give two files one name. Finding
/// none is an error that calls them `what`.
absl::StatusOr<std::vector<ExtractRequest>> requests_in_folder(
    const ExtractRequest& request, const std::function<bool(const std::string&)>& is_wanted,
    std::string_view what);

}  // namespace lockstep
