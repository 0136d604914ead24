#include "extract/mi/commands.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"
#include "extract/mi/model.h"
#include "extract/mi/rom.h"
#include "extract/mi/script_text.h"

namespace lockstep::mi {
namespace {

using Converter = std::function<absl::StatusOr<Extraction>(const ExtractRequest&, CheckedReader&)>;

absl::StatusOr<Extraction> convert_asset(const ExtractRequest& files, const Converter& convert) {
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(files.input, kDefaultMaxAssetBytes));
  CheckedReader file(bytes, files.input, ByteOrder::big);
  return convert(files, file);
}

// Assets have no names, so in a folder they are told by how they start.
absl::Status convert_assets(const ExtractRequest& request, std::string_view what,
                            bool (*looks_right)(std::string_view), const Converter& convert,
                            const ExtractionSink& sink) {
  std::vector<ExtractRequest> inputs = {request};
  std::size_t others = 0;
  if (is_folder(request.input)) {
    const auto is_wanted = [&](const std::string& path) {
      const auto bytes = read_file(path, kDefaultMaxAssetBytes);
      const bool wanted = !bytes.ok() || looks_right(*bytes);  // An unreadable one is reported.
      others += wanted ? 0 : 1;
      return wanted;
    };
    LOCKSTEP_ASSIGN(inputs, requests_in_folder(request, is_wanted, what));
  }
  for (const ExtractRequest& files : inputs) deliver(convert_asset(files, convert), sink);
  if (others > 0)
    sink({.notes = {cat("passed over ", counted(others, "file"), " of another kind")}});
  return absl::OkStatus();
}

std::string model_summary(const Model& model) {
  std::string text =
      cat(name_of(model.kind), " model, ", counted(model.triangles.size(), "triangle"), ", ",
          counted(model.textures.size(), "texture"));
  if (!model.frame_offsets.empty()) text += ", " + counted(model.frame_offsets.size(), "frame");
  if (model.kind != ModelKind::level) return text;
  std::size_t lists = 0;
  for (const Group& group : model.groups) lists += group.lists.size();
  return cat(text, ", ", counted(model.groups.size(), "group"), ", ", counted(lists, "list"), ", ",
             counted(model.placements.size(), "placement"));
}

absl::StatusOr<Extraction> convert_model(const ModelRequest& request, const ExtractRequest& files,
                                         CheckedReader& file) {
  LOCKSTEP_ASSIGN(const auto model, read_model(file));
  if (const std::size_t frames = model.data.frame_offsets.size();
      frames > 0 && request.frame >= frames) {
    return file.refusal(
        8, cat("--frame ", request.frame, " is out of range: the last is ", frames - 1));
  }
  const std::string stem = without_extension(files.input);
  Mesh mesh = mesh_of(model.data, request.frame);
  mesh.name = file_name_of(stem);
  mesh.provenance = provenance_lines(model.result);
  if (request.bake_mirrors) mesh.bake_mirrors();
  LOCKSTEP_ASSIGN(const std::string written,
                  export_meshes({&mesh, 1}, request.formats, files, stem));
  return extraction_of(
      files, model.result, [&](JsonWriter& json) { write_json(json, model.data); },
      printable(cat(files.input, ": ", model_summary(model.data), written)) + "\n");
}

absl::StatusOr<Extraction> convert_script(const ScriptRequest& request, const ExtractRequest& files,
                                          CheckedReader& file) {
  LOCKSTEP_ASSIGN(const auto script, read_script(file));
  std::string text;
  for (const std::string& line : provenance_lines(script.result)) {
    text += cat(request.decompile ? "// " : "; ", printable(line), "\n");
  }
  text += request.decompile ? decompile(script.data) : disassemble(script.data);
  const bool is_in_folder = files.input != request.files.input;
  ExtractRequest named = files;
  if (is_in_folder && !files.output.empty()) named.output += ".txt";
  LOCKSTEP_ASSIGN(text, print_or_write(named, std::move(text)));
  return extraction_of(
      files, script.result, [&](JsonWriter& json) { write_json(json, script.data); },
      std::move(text));
}

}  // namespace

absl::Status extract_models(const ModelRequest& request, const ExtractionSink& sink) {
  return convert_assets(
      request.files, "model",
      [](std::string_view bytes) { return apparent_model_kind(bytes).has_value(); },
      std::bind_front(convert_model, request), sink);
}

absl::Status extract_scripts(const ScriptRequest& request, const ExtractionSink& sink) {
  return convert_assets(
      request.files, "SOOL script",
      [](std::string_view bytes) { return bytes.starts_with(kScriptMagic); },
      std::bind_front(convert_script, request), sink);
}

absl::Status extract_font(const FontRequest& request, const ExtractionSink& sink) {
  ExtractRequest files = request.files;
  LOCKSTEP_ASSIGN(std::string bytes, read_file(files.input));
  if (rom_byte_order(bytes)) {
    LOCKSTEP_ASSIGN(bytes, z64_image(std::move(bytes), files.input));
  }
  CheckedReader file(bytes, files.input, ByteOrder::big);
  const Image sheet = read_font(file, request.offset);
  ImportResult result{.parser = "mi-font"};
  LOCKSTEP_TRY(result.add_source(file));
  if (files.output.empty() && !files.json) files.output = without_extension(files.input) + "-font";
  if (!files.output.empty() && files.output != "-" && !has_extension(files.output, ".png")) {
    files.output += ".png";
  }
  LOCKSTEP_ASSIGN(const std::string text, print_or_write(files, encode_png(sheet)));
  const auto write_data = [&](JsonWriter& json) {
    json.begin_object().field("offset", request.offset).field("format", "IA4");
    json.field("width", sheet.width).field("height", sheet.height).end_object();
  };
  sink(extraction_of(files, result, write_data, text));
  return absl::OkStatus();
}

}  // namespace lockstep::mi
