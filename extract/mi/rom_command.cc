#include <map>

#include "absl/strings/str_format.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"
#include "extract/mi/commands.h"
#include "extract/mi/rom.h"

namespace lockstep::mi {
namespace {

// Unpacks one entry at a time, so that memory does not grow with the number of assets.
class AssetIndex {
 public:
  AssetIndex(CheckedReader& rom, const RomRequest& request)
      : unpacker_(rom, request.max_asset_bytes), folder_(request.files.output) {}

  absl::Status add(const BurpArchive& archive) {
    json_.begin_object().field("offset", archive.offset).key("entries").begin_array();
    for (const BurpEntry& entry : archive.entries) LOCKSTEP_TRY(add(entry));
    json_.end_array().end_object();
    return absl::OkStatus();
  }

  [[nodiscard]] const std::string& archives_json() const { return json_.text(); }
  [[nodiscard]] const std::vector<absl::Status>& errors() const { return errors_; }
  [[nodiscard]] std::string summary() const {
    std::vector<std::string> parts;
    parts.reserve(kinds_.size() + 1);
    for (const auto& [kind, count] : kinds_) parts.push_back(cat(with_commas(count), " ", kind));
    if (!errors_.empty()) parts.push_back(with_commas(errors_.size()) + " bad");
    return join(parts, ", ");
  }

 private:
  absl::Status add(const BurpEntry& entry) {
    json_.begin_object().field("entry_offset", entry.offset).field("offset", entry.stored.offset);
    json_.field("stored_size", entry.stored.size)
        .field("size", entry.size)
        .field("method", entry.method);
    const absl::StatusOr<std::string> bytes = unpacker_.unpack(entry);
    if (!bytes.ok()) {
      errors_.push_back(bytes.status());
      json_.field("error", without_file_name(bytes.status())).end_object();
      return absl::OkStatus();
    }
    const std::string_view kind = classify_asset(*bytes);
    const std::string hash = sha256(*bytes).hex();
    ++kinds_[kind];
    json_.field("kind", kind).field("sha256", hash);
    // An empty entry shares its offset, and so its name, with the next.
    const auto file = bytes->empty() ? std::nullopt : std::optional(file_for(entry, kind, hash));
    json_.field("file", file).end_object();
    return file && !folder_.empty() ? write_file(cat(folder_, "/", *file), *bytes)
                                    : absl::OkStatus();
  }

  static std::string without_file_name(const absl::Status& status) {
    const std::string message = message_of(status);
    return message.substr(message.rfind(": offset 0x") + 2);
  }

  // Entries that read different bytes from one offset are told apart by their hash.
  std::string file_for(const BurpEntry& entry, std::string_view kind, const std::string& hash) {
    const bool is_first = hashes_.try_emplace(entry.stored.offset, hash).first->second == hash;
    const char* folder = kind == "script" ? "scripts" : kind == "unknown" ? "unknown" : "models";
    return absl::StrFormat("%s/%08X%s%s", folder, entry.stored.offset,
                           is_first ? "" : "-" + hash.substr(0, 16),
                           kind == "script" ? ".sool" : ".bin");
  }

  BurpUnpacker unpacker_;
  std::string folder_;
  JsonWriter json_;
  std::map<std::string_view, std::uint64_t> kinds_;
  std::map<std::uint64_t, std::string> hashes_;
  std::vector<absl::Status> errors_;
};

void write_rom_header(JsonWriter& json, const RomHeader& header) {
  json.field("release", header.release).field("identified_by", header.identified_by);
  json.field("md5", header.md5).field("title", header.title).field("game_code", header.game_code);
  json.field("game_version", header.version).field("check_codes", header.check_codes);
  json.field("clock_rate", header.clock_rate).field("boot_address", header.boot_address);
  json.field("library_release", header.library_release);
}

}  // namespace

absl::Status extract_rom(const RomRequest& request, const ExtractionSink& sink) {
  const ExtractRequest& files = request.files;
  LOCKSTEP_ASSIGN(const std::string given, read_file(files.input));
  LOCKSTEP_ASSIGN(const std::string image, z64_image(given, files.input));
  const std::string_view order = rom_byte_order(given).value();
  CheckedReader rom(image, files.input, ByteOrder::big);
  ImportResult result{.parser = "mi-rom"};
  const RomHeader header = read_rom_header(rom, result);
  const std::vector<BurpArchive> archives = find_archives(rom, result);
  LOCKSTEP_TRY(rom.status());
  AssetIndex index(rom, request);
  for (const BurpArchive& archive : archives) LOCKSTEP_TRY(index.add(archive));
  LOCKSTEP_TRY(result.add_source(rom));
  if (image != given) result.evidence.push_back(evidence_id(sha256(given)));

  const auto write_data = [&](JsonWriter& json) {
    write_rom_header(json.begin_object().field("byte_order", order), header);
    json.key("archives").begin_array().raw(index.archives_json()).end_array().end_object();
  };
  std::string text =
      cat(files.input, ": ", header.release.value_or("unknown"), " release in ", order, " order, ",
          counted(archives.size(), "archive"), ": ", index.summary());
  if (!files.output.empty()) {
    const std::string index_path = path_in(files.output, "index.json");
    LOCKSTEP_TRY(write_file(index_path, normal_form(result, write_data)));
    text += " -> " + index_path;
  }
  Extraction extraction = extraction_of(files, result, write_data, printable(text) + "\n");
  extraction.errors = index.errors();
  sink(extraction);
  return absl::OkStatus();
}

}  // namespace lockstep::mi
