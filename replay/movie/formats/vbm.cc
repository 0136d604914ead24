#include <bit>

#include "base/text.h"
#include "replay/movie/formats/readers.h"

namespace lockstep {
namespace {

constexpr std::size_t kVbmHeaderSize = 64;
constexpr std::size_t kVbmVersion = 0x04;
constexpr std::size_t kVbmFrames = 0x0C;
constexpr std::size_t kVbmStart = 0x14;
constexpr std::size_t kVbmPads = 0x15;
constexpr std::size_t kVbmSystem = 0x16;
constexpr std::size_t kVbmOptions = 0x17;
constexpr std::size_t kVbmTitle = 0x24;
constexpr std::size_t kVbmRomCheck = 0x31;
constexpr std::size_t kVbmLog = 0x3C;

constexpr unsigned kVbmOldReset = 0x0400;
constexpr unsigned kVbmReset = 0x0800;
constexpr unsigned kVbmMotion = 0xF000;
constexpr std::string_view kVbmButtons[] = {"a",    "b",  "select", "start", "right",
                                            "left", "up", "down",   "r",     "l"};

void read_vbm_header(std::string_view bytes, Movie& movie) {
  const bool is_advance = (bytes[kVbmSystem] & 1) != 0;
  movie.system = is_advance ? "gba" : "gb";
  if ((bytes[kVbmStart] & 3) != 0) {
    movie.starts_from =
        (bytes[kVbmStart] & 1) != 0 ? "a save state of VisualBoyAdvance" : "saved RAM";
  }
  if (is_advance && (bytes[kVbmOptions] & 3) == 1) {
    movie.add_note("includes the BIOS's opening: the core must play that too");
  }
  const std::string_view title = bytes.substr(kVbmTitle, 12);
  movie.rom_name = title.substr(0, title.find('\0'));
  if (movie.rom_name.empty()) return;
  movie.fits_rom = [check = bytes[kVbmRomCheck], start = movie.rom_name.substr(0, 11),
                    is_advance](std::string_view rom) {
    return rom.size() >= 0x150 && rom[is_advance ? 0xBD : 0x14D] == check &&
           rom.substr(is_advance ? 0xA0 : 0x134).starts_with(start);
  };
}

}  // namespace

absl::Status read_vbm(std::string_view bytes, Movie& movie) {
  movie.format = "vbm";
  LOCKSTEP_TRY(require_bytes(bytes, kVbmHeaderSize, "its header", movie));
  if (const unsigned version = little_endian_at(bytes, kVbmVersion, 4); version != 1) {
    return error_at_offset(movie, kVbmVersion, cat("expected VBM version 1, found ", version));
  }
  read_vbm_header(bytes, movie);
  const unsigned in_use = std::popcount(little_endian_at(bytes, kVbmPads, 1) & 15);
  if (in_use == 0) return error_at_offset(movie, kVbmPads, "the header names no pad");
  std::vector<PadBits> pads;
  for (unsigned pad = 0; pad < in_use; ++pad) pads.emplace_back(pad, kVbmButtons);
  const std::uint64_t count = little_endian_at(bytes, kVbmFrames, 4);
  std::size_t at = little_endian_at(bytes, kVbmLog, 4);
  if (at < kVbmHeaderSize) return error_at_offset(movie, kVbmLog, "the input overlaps the header");
  LOCKSTEP_TRY(require_bytes(bytes, at + 2 * count * in_use, counted(count, "frame"), movie));
  movie.frames.resize(count);
  for (MovieFrame& frame : movie.frames) {
    for (PadBits& pad : pads) {
      const std::uint32_t bits = little_endian_at(bytes, at, 2);
      if ((bits & kVbmMotion) != 0)
        return error_at_offset(movie, at, unplayable("the motion sensor"));
      if ((bits & (kVbmReset | kVbmOldReset)) != 0) frame.console = MovieFrame::Console::reset;
      if ((bits & kVbmOldReset) != 0) {
        movie.add_note("resets the console with the old timing, which may be a frame off");
      }
      // The Game Boy has no shoulder buttons, but the emulator records their keys.
      LOCKSTEP_TRY(pad.hold(movie.system == "gb" ? bits & 0xFF : bits, frame, movie));
      at += 2;
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep
