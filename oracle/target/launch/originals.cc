#include "oracle/target/launch/originals.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "canonical/canonical_json.h"
#include "oracle/clock/virtual_clock.h"
#include "oracle/media.h"

namespace lockstep::target {
namespace {

constexpr std::size_t kMaxProgramBytes = std::size_t{2} << 30;

std::string path_at(const JsonNode& node) { return path_in(folder_of(node.file()), node.string()); }

absl::StatusOr<Media> read_module(const std::string& path) {
  LOCKSTEP_ASSIGN(std::string bytes, read_file(path, kMaxProgramBytes));
  const Digest hash = sha256(bytes);
  return Media{path, std::move(bytes), hash};
}

absl::Status other_build(const JsonNode& root, const std::string& path, const Media& found) {
  JsonWriter remedy;
  remedy.begin_object().field("version", 1).field("extends", absolute_path(path));
  remedy.key("program").begin_object().field("sha256", std::vector{found.hash.hex()});
  remedy.field("places", std::vector{absolute_path(found.path)}).end_object().end_object();
  return bad_input(
      cat(root["program"].place(), ": ", found.path, " has the SHA-256 ", found.hash.hex(),
          ", which this profile does not accept. Another build may keep its data at other offsets. "
          "If the profile names its values in C, put \"any_build\": true in place of \"sha256\".\n"
          "Otherwise install the build that the profile names (",
          root["build"].string_or(""),
          "), or save this line as a profile of your own, then run `lockstep check` on it and look "
          "over its values:\n",
          remedy.text()));
}

absl::StatusOr<Media> find_program(const JsonDocument& document, const std::string& path) {
  const JsonNode node = document.root()["program"];
  MediaRule rule;
  const bool takes_any = node["any_build"].boolean_or(false);
  if (takes_any) {
    if (node["sha256"].exists()) node["sha256"].fail(R"("any_build" stands in for this)");
    node.allow_only({"places", "any_build"});
    std::ranges::transform(node["places"].required().items(), std::back_inserter(rule.places),
                           path_at);
  } else {
    if (!node["sha256"].exists()) node.fail(R"(expected "sha256", or "any_build": true)");
    rule = MediaRule::read(node, folder_of(node.file()));
  }
  LOCKSTEP_TRY(document.status());
  std::optional<Media> other;
  for (const std::string& place : rule.places) {
    if (!path_exists(place)) continue;
    LOCKSTEP_ASSIGN(Media program, read_module(place));
    if (takes_any || std::ranges::count(rule.accepted, program.hash) > 0) return program;
    if (!other) other = std::move(program);
  }
  if (other) return other_build(document.root(), path, *other);
  return bad_input(cat(node.place(), ": the program is not ", takes_any ? "built" : "installed",
                       "; looked for ", join(rule.places, ", ")));
}

// The loader knows where it would find them, and lists them without running the program.
std::vector<std::string> linked_libraries(const Profile& profile) {
  const Module& program = profile.program();
  if (!path_exists(program.interpreter)) return {};
  ProcessOptions options{.command = {program.interpreter, "--list", absolute_path(program.path)}};
  const Variables variables = profile.scenarios.variables_of("").value_or(Variables());
  for (const auto& [name, setting] : profile.launch.environment) {
    if (name != "LD_LIBRARY_PATH" || !setting) continue;
    options.environment = {cat(name, "=", setting->expand(variables).value_or(""))};
  }
  const std::string listing =
      run_process(options, std::chrono::seconds(30)).value_or(ProcessResult()).output;
  std::vector<std::string> paths;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(listing, '\n'))) {
    const std::size_t begin = line.find('/');
    if (begin != std::string::npos) paths.push_back(line.substr(begin, line.rfind(" (") - begin));
  }
  return paths;
}

// The clock comes before the C library, whose own sleeps and clocks are then never called.
void add_clock_symbols(Profile& profile) {
  const Module& program = profile.program();
  const std::optional<std::string_view> clock = clock_library(program.word_size);
  if (!profile.launch.has_virtual_clock || program.interpreter.empty() || !clock) return;
  profile.symbols.add_module(*clock, std::string(kClockLibraryName), "").IgnoreError();
}

absl::Status add_program(const JsonDocument& document, const std::string& path, Profile& profile,
                         JsonWriter& provenance) {
  const JsonNode root = document.root();
  LOCKSTEP_ASSIGN(const Media program, find_program(document, path));
  LOCKSTEP_TRY(profile.symbols.add_module(program.bytes, program.path,
                                          root["debug"].exists() ? path_at(root["debug"]) : ""));
  profile.symbols.linked_libraries = [&profile] {
    add_clock_symbols(profile);
    return linked_libraries(profile);
  };
  if (root["libraries"].exists()) {
    provenance.key("libraries").begin_array();
    for (const JsonNode& item : root["libraries"].items()) {
      const absl::StatusOr<Media> library = read_module(path_at(item));
      LOCKSTEP_TRY(at_place(item.place(), library.status()));
      LOCKSTEP_TRY(profile.symbols.add_module(library->bytes, library->path, ""));
      provenance.raw(library->provenance_json());
    }
    provenance.end_array();
  }
  provenance.key("program").raw(program.provenance_json());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Variables> find_originals(const JsonDocument& document, const std::string& path,
                                         const std::string& chosen_media, Profile& profile) {
  const JsonNode root = document.root();
  Variables variables;
  JsonWriter provenance;
  provenance.begin_object();
  if (const JsonNode node = root["media"]; node.exists()) {
    const MediaRule rule = MediaRule::read(node, folder_of(node.file()));
    LOCKSTEP_TRY(document.status());
    LOCKSTEP_ASSIGN(const Media media, find_media(rule, chosen_media, MediaContent::hashed_only));
    variables["media"] = absolute_path(media.path);
    provenance.key("media").raw(media.provenance_json());
  }
  if (root["program"].exists()) {
    LOCKSTEP_TRY(add_program(document, path, profile, provenance));
    variables["program"] = absolute_path(profile.program().path);
  } else if (variables.empty()) {
    return bad_input(
        cat(root.place(), R"(: expected "program" or "media", to pin the original's SHA-256)"));
  } else {
    LOCKSTEP_TRY(profile.symbols.add_module("", "", ""));
  }
  Variables settings;
  read_variables(root["variables"], settings);
  if (!settings.empty()) {
    provenance.key("variables").begin_object();
    for (const auto& [name, value] : settings) provenance.field(name, value);
    provenance.end_object();
  }
  variables.merge(settings);
  LOCKSTEP_ASSIGN(profile.hello.provenance,
                  canonical_json(provenance.end_object().text(), "provenance"));
  return variables;
}

}  // namespace lockstep::target
