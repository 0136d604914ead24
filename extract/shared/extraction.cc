#include "extract/shared/extraction.h"

#include <map>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {

std::string normal_form(const ImportResult& result, const DataWriter& write_data) {
  JsonWriter json;
  result.write_fields(json.begin_object());
  write_data(json.key("data"));
  return json.end_object().take() + "\n";
}

Extraction extraction_of(const ExtractRequest& request, const ImportResult& result,
                         const DataWriter& write_data, std::string text) {
  constexpr std::size_t kWarningsShown = 20;
  Extraction extraction{.text = request.json ? normal_form(result, write_data) : std::move(text)};
  for (const ImportWarning& warning : result.warnings) {
    if (extraction.notes.size() == kWarningsShown) {
      const std::uint64_t rest = result.warnings.size() + result.omitted_warnings - kWarningsShown;
      extraction.notes.push_back(cat("and ", counted(rest, "more warning"), "; see --json"));
      break;
    }
    extraction.notes.push_back("warning: " + warning.text());
  }
  return extraction;
}

absl::StatusOr<std::string> print_or_write(const ExtractRequest& request, std::string bytes) {
  if (request.output.empty() || request.output == "-") return bytes;
  LOCKSTEP_TRY(refuse_to_replace_input(request, request.output));
  LOCKSTEP_TRY(write_file(request.output, bytes));
  return cat("wrote ", printable(request.output), "\n");
}

absl::Status refuse_to_replace_input(const ExtractRequest& request, const std::string& path) {
  return is_same_file(request.input, path)
             ? bad_input(path + ": writing this would replace the input")
             : absl::OkStatus();
}

void deliver(const absl::StatusOr<Extraction>& extraction, const ExtractionSink& sink) {
  if (extraction.ok()) return sink(*extraction);
  sink({.errors = {extraction.status()}});
}

std::vector<std::string> provenance_lines(const ImportResult& result) {
  std::vector<std::string> lines = {
      cat("Written by Lockstep, parser ", result.parser, " version ", result.parser_version)};
  for (const ImportSource& source : result.sources) {
    lines.push_back(cat("from ", source.name, " ", evidence_id(source.sha256)));
  }
  return lines;
}

bool has_extension(std::string_view path, std::string_view extension) {
  return absl::AsciiStrToLower(std::string(path)).ends_with(extension);
}

std::string without_extension(const std::string& path) {
  const std::size_t name = path.rfind('/') + 1;
  const std::size_t dot = path.rfind('.');
  return dot != std::string::npos && dot > name ? path.substr(0, dot) : path;
}

absl::StatusOr<std::vector<ExtractRequest>> requests_in_folder(
    const ExtractRequest& request, const std::function<bool(const std::string&)>& is_wanted,
    std::string_view what) {
  LOCKSTEP_ASSIGN(auto files, list_files(request.input));
  std::erase_if(files, std::not_fn(is_wanted));
  if (files.empty()) return bad_input(cat(request.input, ": this folder holds no ", what));
  std::map<std::string, int> stem_uses;
  for (const std::string& file : files) ++stem_uses[without_extension(file)];
  std::vector<ExtractRequest> requests;
  for (const std::string& file : files) {
    const std::string stem = without_extension(file);
    std::string place = (stem_uses[stem] == 1 ? stem : file).substr(request.input.size());
    place.erase(0, place.find_first_not_of('/'));
    const std::string output = cat(request.output, request.output.ends_with('/') ? "" : "/", place);
    requests.push_back({file, request.output.empty() ? "" : output, request.json});
  }
  return requests;
}

}  // namespace lockstep
