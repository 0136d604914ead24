#include "extract/lhx/commands.h"

#include <charconv>
#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"
#include "extract/lhx/archive.h"
#include "extract/lhx/model_mesh.h"

namespace lockstep::lhx {
namespace {

constexpr std::size_t kMaxModelFileBytes = 1 << 20;
constexpr std::size_t kMaxArchiveBytes = 16 << 20;
constexpr double kLongestLength = 65535;
constexpr double kShortestSolid = 0.001;

// An option that either makes geometry or does not. lhx2obj spells these G and S (or M).
struct StyleOption {
  std::string_view name;
  std::string_view geometry;
  std::string_view plain;
  std::string_view plain_letter = "S";
};

absl::Status read_switch(const StyleOption& option, const std::string& word, bool& geometry) {
  if (word.empty()) return absl::OkStatus();
  geometry = word == option.geometry || word == "G";
  if (geometry || word == option.plain || word == option.plain_letter) return absl::OkStatus();
  return bad_input(cat(option.name, ": expected ", option.geometry, " or ", option.plain,
                       ", found '", excerpt(word, 40), "'"));
}

// WORD or WORD:LENGTH.
absl::Status read_length(const StyleOption& option, const std::string& word, double usual,
                         double least, std::optional<double>& length) {
  if (word.empty()) return absl::OkStatus();
  const std::size_t colon = word.find(':');
  bool geometry = false;
  LOCKSTEP_TRY(read_switch(option, colon == 0 ? word : word.substr(0, colon), geometry));
  length = geometry ? std::optional(usual) : std::nullopt;
  if (colon == std::string::npos) return absl::OkStatus();
  const char* end = word.data() + word.size();
  const auto [rest, error] = std::from_chars(word.data() + colon + 1, end, length.emplace());
  if (geometry && error == std::errc() && rest == end && *length >= least &&
      *length <= kLongestLength) {
    return absl::OkStatus();
  }
  return bad_input(cat(option.name, ": expected ", option.geometry, ":N with N from ", least,
                       " to ", kLongestLength, ", found '", excerpt(word, 40), "'"));
}

MeshStyle preset_style(const std::string& preset) {
  if (preset == "original") return {.two_sided_gap = 0, .solid_spheres = false};
  if (preset.empty()) return {};
  MeshStyle style{.bar_width = MeshStyle::kDefaultSize, .point_radius = MeshStyle::kDefaultSize};
  if (preset == "compromise") style.two_sided_gap.reset();
  return style;
}

absl::StatusOr<MeshStyle> style_of(const Request& request) {
  const StyleWords& words = request.style;
  MeshStyle style = preset_style(words.preset);
  style.y_up = words.y_up || request.formats.glb;
  style.dither_opacity = words.opacity == "dither";
  LOCKSTEP_TRY(read_switch({"--inverted", "keep", "skip"}, words.inverted, style.keep_inverted));
  LOCKSTEP_TRY(read_switch({"--spheres", "icosahedron", "comment", "M"}, words.spheres,
                           style.solid_spheres));
  LOCKSTEP_TRY(read_length({"--two-sided", "double", "single"}, words.two_sided,
                           MeshStyle::kDefaultGap, 0, style.two_sided_gap));
  LOCKSTEP_TRY(read_length({"--lines", "bar", "line"}, words.lines, MeshStyle::kDefaultSize,
                           kShortestSolid, style.bar_width));
  LOCKSTEP_TRY(read_length({"--points", "icosahedron", "point"}, words.points,
                           MeshStyle::kDefaultSize, kShortestSolid, style.point_radius));
  return style;
}

// DOS names reach other systems in any letter case. The spelling given is tried first.
absl::StatusOr<std::string> find_model_file(const std::string& stem, const std::string& extension) {
  for (const std::string& ending : {extension, absl::AsciiStrToUpper(extension)}) {
    if (path_exists(stem + ending)) return stem + ending;
  }
  const std::string wanted = absl::AsciiStrToLower(file_name_of(stem + extension));
  std::set<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(stem), unreadable)) {
    if (absl::AsciiStrToLower(entry.path().filename().string()) == wanted) {
      names.insert(entry.path().filename());
    }
  }
  if (!names.empty()) return path_in(folder_of(stem), *names.begin());
  return bad_input(cat(stem, extension, ": no such file, in upper or lower case; a model needs ",
                       "both its .pnt and its .bin"));
}

absl::StatusOr<Imported<Model>> load_model(const std::string& stem) {
  LOCKSTEP_ASSIGN(const std::string pnt_path, find_model_file(stem, ".pnt"));
  LOCKSTEP_ASSIGN(const std::string bin_path, find_model_file(stem, ".bin"));
  LOCKSTEP_ASSIGN(const std::string pnt_bytes, read_file(pnt_path, kMaxModelFileBytes));
  LOCKSTEP_ASSIGN(const std::string bin_bytes, read_file(bin_path, kMaxModelFileBytes));
  CheckedReader pnt(pnt_bytes, pnt_path, ByteOrder::little);
  CheckedReader bin(bin_bytes, bin_path, ByteOrder::little);
  return read_model(pnt, bin);
}

absl::StatusOr<Extraction> convert_model(const ExtractRequest& files, const MeshExport& formats,
                                         const MeshStyle& style) {
  const bool names_a_file =
      has_extension(files.input, ".pnt") || has_extension(files.input, ".bin");
  const std::string stem = names_a_file ? without_extension(files.input) : files.input;
  LOCKSTEP_ASSIGN(const auto model, load_model(stem));
  std::vector<Mesh> meshes;
  std::vector<std::string> summaries;
  for (const DetailLevel& level : model.data.levels) {
    summaries.push_back(
        cat("level ", meshes.size(), " has ", counted(level.elements.size(), "element")));
    Mesh mesh = mesh_of(level, style);
    mesh.suffix = meshes.empty() ? "" : "-med";
    mesh.name = file_name_of(stem) + mesh.suffix;
    mesh.provenance = provenance_lines(model.result);
    meshes.push_back(std::move(mesh));
  }
  LOCKSTEP_ASSIGN(const std::string written, export_meshes(meshes, formats, files, stem));
  return extraction_of(
      files, model.result, [&](JsonWriter& json) { write_json(json, model.data); },
      printable(cat(stem, ": ", join(summaries, ", "), written)) + "\n");
}

void write_members(JsonWriter& json, const std::vector<Member>& members) {
  json.begin_object().key("members").begin_array();
  for (const Member& member : members) {
    json.begin_object().field("name", member.name).field("method", member.method_name());
    json.field("offset", member.stored.offset).field("stored_size", member.stored.size);
    if (member.status.ok()) {
      json.field("size", member.bytes.size()).field("sha256", sha256(member.bytes).hex());
    } else {
      json.field("error", message_of(member.status));
    }
    json.end_object();
  }
  json.end_array().end_object();
}

std::string member_table(const std::vector<Member>& members) {
  std::string text = "Name           Method       Offset    Stored  Unpacked\n";
  for (const Member& member : members) {
    absl::StrAppendFormat(&text, "%-14s %-8s %10s %9d %9s\n", printable(member.name),
                          member.method_name(), hex_number(member.stored.offset),
                          member.stored.size,
                          member.status.ok() ? cat(member.bytes.size()) : "error");
  }
  return text;
}

// Returns how many were written.
absl::StatusOr<std::size_t> write_members_to(const ExtractRequest& files,
                                             const std::vector<Member>& members) {
  const std::string& folder = files.output;
  LOCKSTEP_TRY(create_folders(folder));
  std::size_t count = 0;
  for (const Member& member : members) {
    if (!member.status.ok()) continue;
    LOCKSTEP_TRY(refuse_to_replace_input(files, cat(folder, "/", member.name)));
    LOCKSTEP_TRY(write_file(cat(folder, "/", member.name), member.bytes));
    if (member.picture) {
      LOCKSTEP_TRY(
          write_file(cat(folder, "/", member.name, ".indices.png"), encode_png(*member.picture)));
    }
    ++count;
  }
  return count;
}

absl::StatusOr<Extraction> open_archive(const ExtractRequest& files, bool list) {
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(files.input, kMaxArchiveBytes));
  CheckedReader lib(bytes, files.input, ByteOrder::little);
  LOCKSTEP_ASSIGN(const auto archive, read_archive(lib));
  std::string text = cat(printable(files.input), ": ", counted(archive.data.size(), "member"));
  if (list || files.output.empty()) {
    text += "\n" + member_table(archive.data);
  } else {
    LOCKSTEP_ASSIGN(const std::size_t count, write_members_to(files, archive.data));
    text += cat(", ", count, " unpacked -> ", printable(files.output), "\n");
  }
  Extraction extraction = extraction_of(
      files, archive.result, [&](JsonWriter& json) { write_members(json, archive.data); }, text);
  for (const Member& member : archive.data) {
    if (!member.status.ok()) extraction.errors.push_back(member.status);
  }
  return extraction;
}

bool is_archive(const std::string& path) {
  if (has_extension(path, ".lib")) return true;
  const auto bytes = read_file(path, kMaxArchiveBytes);
  return bytes.ok() && bytes->starts_with(kArchiveMagic);
}

}  // namespace

absl::Status extract(const Request& request, const ExtractionSink& sink) {
  LOCKSTEP_ASSIGN(const MeshStyle style, style_of(request));
  std::vector<ExtractRequest> inputs = {request.files};
  const std::string& input = request.files.input;
  if (is_folder(input) && (input.ends_with('/') || !find_model_file(input, ".pnt").ok())) {
    const auto is_wanted = [&](const std::string& path) {
      return has_extension(path, ".lib") || (!request.list && has_extension(path, ".pnt"));
    };
    LOCKSTEP_ASSIGN(inputs, requests_in_folder(request.files, is_wanted,
                                               request.list ? ".LIB file" : ".pnt or .LIB file"));
  }
  for (const ExtractRequest& files : inputs) {
    deliver(request.list || is_archive(files.input) ? open_archive(files, request.list)
                                                    : convert_model(files, request.formats, style),
            sink);
  }
  return absl::OkStatus();
}

}  // namespace lockstep::lhx
