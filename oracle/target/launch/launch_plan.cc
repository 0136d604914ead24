#include "oracle/target/launch/launch_plan.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "oracle/clock/virtual_clock.h"
#include "oracle/memory/address.h"

namespace lockstep::target {
namespace {

using FilePart = LaunchPlan::FilePart;

FilePart read_file_part(const JsonNode& node) {
  node.allow_only({"text", "hex", "bytes", "copy", "repeat"});
  const auto repeat = static_cast<std::size_t>(node["repeat"].integer_or(1, 1, kMaxWholeFileBytes));
  std::vector<FilePart> given;
  for (int kind = 0; const char* key : {"text", "hex", "bytes", "copy"}) {
    if (node[key].exists())
      given.push_back({static_cast<FilePart::Kind>(kind), Template::read(node[key]), repeat});
    ++kind;
  }
  if (given.size() == 1) return given[0];
  node.fail(R"(expected one of "text", "hex", "bytes" and "copy")");
  return {};
}

absl::StatusOr<std::string> listed_bytes(const std::string& text, const std::string& place) {
  std::string bytes;
  for (const std::string& word :
       std::vector<std::string>(absl::StrSplit(text, ' ', absl::SkipEmpty()))) {
    const std::optional<WideInteger> byte = parse_number(word);
    if (!byte || *byte < 0 || *byte > 255) {
      return bad_input(
          cat(place, ": expected numbers from 0 to 255, found '", excerpt(word, 60), "'"));
    }
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

LaunchPlan::File read_home_file(const JsonNode& node) {
  LaunchPlan::File file{.name = {node.key(), node.place(), ""}};
  for (const JsonNode& part : node.items()) file.parts.push_back(read_file_part(part));
  return file;
}

absl::StatusOr<std::string> name_in_home(const LaunchPlan::File& file, const Variables& variables) {
  LOCKSTEP_ASSIGN(std::string name, file.name.expand(variables));
  const std::string path = cat("/", name, "/");
  if (path.find("//") == std::string::npos && path.find("/../") == std::string::npos) return name;
  return bad_input(cat(file.name.place, ": expected a name within the home folder, found '",
                       excerpt(name, 100), "'"));
}

absl::StatusOr<std::string> part_bytes(const FilePart& part, const Variables& variables) {
  LOCKSTEP_ASSIGN(std::string && text, part.source.expand(variables));
  if (part.kind == FilePart::Kind::text) return text;
  if (part.kind == FilePart::Kind::bytes) return listed_bytes(text, part.source.place);
  if (part.kind == FilePart::Kind::copy) {
    absl::StatusOr<std::string> bytes = read_file(path_in(part.source.folder, text));
    LOCKSTEP_TRY(at_place(part.source.place, bytes.status()));
    return bytes;
  }
  std::erase(text, ' ');
  if (std::optional<std::string> bytes = from_hex(text)) return *std::move(bytes);
  return bad_input(
      cat(part.source.place, ": expected pairs of hex digits, found '", excerpt(text, 60), "'"));
}

absl::StatusOr<std::string> file_bytes(const LaunchPlan::File& file, const Variables& variables) {
  std::string content;
  for (const FilePart& part : file.parts) {
    LOCKSTEP_ASSIGN(const std::string& bytes, part_bytes(part, variables));
    if (content.size() + bytes.size() * part.repeat > kMaxWholeFileBytes) {
      return bad_input(cat(part.source.place, ": the file would be larger than 256 MiB"));
    }
    for (std::size_t time = 0; time < part.repeat; ++time) content += bytes;
  }
  return content;
}

absl::StatusOr<ProcessOptions> process_options(const LaunchPlan& plan, const Variables& variables) {
  const std::string& home = variables.at("home");
  ProcessOptions options{.environment = {"HOME=" + home, "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
                                         "XDG_DATA_HOME", "XDG_STATE_HOME"},
                         .folder = home};
  for (const Template& word : plan.command) {
    LOCKSTEP_ASSIGN(options.command.emplace_back(), word.expand(variables));
  }
  for (const auto& [name, setting] : plan.environment) {
    LOCKSTEP_ASSIGN(const std::string& value, setting.value_or(Template()).expand(variables));
    options.environment.push_back(setting ? cat(name, "=", value) : name);
  }
  return options;
}

}  // namespace

Template Template::read(const JsonNode& node) {
  return {node.string(), node.place(), absolute_path(folder_of(node.file()))};
}

absl::StatusOr<std::string> Template::expand(const Variables& variables) const {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "${") != 0) {
      result += text[text.compare(at, 2, "$$") == 0 ? ++at : at];
      continue;
    }
    const std::size_t end = text.find('}', at);
    if (end == std::string::npos) return bad_input(cat(place, ": '${' has no '}'"));
    const std::string name = text.substr(at + 2, end - at - 2);
    const auto found = variables.find(name);
    if (found == variables.end() && name != "folder") {
      std::vector<std::string> names = {"folder"};
      for (const auto& variable : variables) names.push_back(variable.first);
      return bad_input(cat(place, ": no variable '", name, "'", suggestion(name, names)));
    }
    result += found == variables.end() ? folder : found->second;
    at = end;
  }
  return result;
}

LaunchPlan LaunchPlan::read(const JsonNode& profile) {
  LaunchPlan plan;
  for (const JsonNode& word : profile["start"].items()) {
    plan.command.push_back(Template::read(word));
  }
  for (const JsonNode& variable : profile["environment"].members()) {
    const bool removed = variable.is(JsonNode::Kind::null);
    plan.environment.emplace_back(variable.key(),
                                  removed ? std::nullopt : std::optional(Template::read(variable)));
  }
  for (const JsonNode& file : profile["files"].members()) {
    plan.files.push_back(read_home_file(file));
  }
  plan.has_virtual_clock =
      profile["clock"].exists() && profile["clock"].choice({"real", "virtual"}) == 1;
  return plan;
}

absl::Status LaunchPlan::validate(const Variables& variables) const {
  LOCKSTEP_TRY(process_options(*this, variables).status());
  for (const File& file : files) {
    LOCKSTEP_TRY(name_in_home(file, variables).status());
    for (const FilePart& part : file.parts) {
      LOCKSTEP_TRY(part.kind == FilePart::Kind::copy ? part.source.expand(variables).status()
                                                     : part_bytes(part, variables).status());
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<LaunchPlan::Prepared> LaunchPlan::prepare(Variables& variables,
                                                         std::size_t word_size) const {
  LOCKSTEP_ASSIGN(TemporaryFolder home, TemporaryFolder::create());
  variables["home"] = absolute_path(home.path());
  for (const File& file : files) {
    LOCKSTEP_ASSIGN(const std::string& content, file_bytes(file, variables));
    LOCKSTEP_ASSIGN(const std::string name, name_in_home(file, variables));
    LOCKSTEP_TRY(write_file(path_in(home.path(), name), content));
  }
  LOCKSTEP_ASSIGN(ProcessOptions options, process_options(*this, variables));
  if (has_virtual_clock) {
    const auto seed = static_cast<std::uint64_t>(parse_number(variables.at("seed")).value_or(0));
    LOCKSTEP_TRY(add_virtual_clock(variables.at("program"), word_size, seed, home.path(), options));
  }
  return Prepared{std::move(home), std::move(options)};
}

}  // namespace lockstep::target
