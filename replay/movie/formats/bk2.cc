#include "absl/strings/ascii.h"
#include "base/text.h"
#include "oracle/symbol_files/console_memory.h"
#include "replay/movie/formats/readers.h"
#include "replay/movie/rom_checksum.h"

namespace lockstep {
namespace {

// Says whether stable-retro wrote it.
bool read_bk2_header(TextLines lines, Movie& movie) {
  bool is_retro = false;
  bool is_on_disc = false;
  while (lines.next()) {
    const std::string key = absl::AsciiStrToLower(std::string(lines.key()));
    const std::string value = absl::AsciiStrToLower(std::string(lines.value()));
    const bool is_set = value != "false" && value != "0";
    if (key == "startsfromsavestate" && is_set) movie.starts_from = "a save state of BizHawk";
    if (key == "startsfromsaveram" && is_set) movie.starts_from = "saved RAM (StartsFromSaveRam)";
    if (key == "movieversion") is_retro = value == "retro";
    if (key == "platform") movie.system = system_of_platform(value);
    if (key == "gamename") movie.rom_name = lines.value();
    if (key == "sha1" || ((key == "md5" || key == "sha256") && movie.rom_checksum.empty())) {
      movie.rom_checksum = parse_checksum(lines.value());
    }
    if (key == "pal" && is_set) movie.add_note(kPalNote);
    if (key == "core" && (value == "subneshawk" || value == "subgbhawk")) {
      movie.add_note(cat("was made with ", lines.value(),
                         ", which starts a row at each reading of ",
                         "the pad too; played a row a frame, it goes out of step"));
    }
    is_on_disc = is_on_disc || (key == "issegacdmode" && is_set) ||
                 (key == "platform" && (value == "psx" || value == "sat" || value == "pcecd"));
  }
  // For a disc BizHawk hashes a few sectors, and no file.
  if (is_on_disc) movie.rom_checksum.clear();
  return is_retro;
}

}  // namespace

absl::Status read_bk2(const MovieArchive& zip, Movie& movie) {
  movie.format = "bk2";
  LOCKSTEP_ASSIGN(const std::string header, zip.read_text("Header.txt"));
  const bool is_retro = read_bk2_header({header, movie.path + ": Header.txt"}, movie);
  for (const char* state : {"Core.bin", "Core.bin.zst", "CoreText.txt"}) {
    if (zip.has(state))
      movie.starts_from = cat("a save state", is_retro ? "" : " of BizHawk", " (", state, ")");
  }
  if (is_retro && zip.has("Core.bin")) {
    LOCKSTEP_ASSIGN(movie.core_state, zip.read("Core.bin"));
  }
  LOCKSTEP_ASSIGN(const std::string settings, zip.read_optional_text("SyncSettings.json"));
  LOCKSTEP_ASSIGN(const std::string log, zip.read_text("Input Log.txt"));
  return read_bk2_log({log, movie.path + ": Input Log.txt"}, settings, movie);
}

}  // namespace lockstep
