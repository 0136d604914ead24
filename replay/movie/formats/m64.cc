#include <algorithm>

#include "base/text.h"
#include "replay/movie/formats/readers.h"

namespace lockstep {
namespace {

constexpr std::size_t kM64Version = 0x04;
constexpr std::size_t kM64FrameRate = 0x14;
constexpr std::size_t kM64Samples = 0x18;
constexpr std::size_t kM64Start = 0x1C;
constexpr std::size_t kM64Pads = 0x20;
constexpr std::size_t kM64RomName = 0xC4;
constexpr std::size_t kM64RomCheck = 0xE4;
constexpr std::size_t kM64SampleSize = 4;

constexpr unsigned kM64Reset = 0xC000;
constexpr std::string_view kM64Buttons[] = {"right",  "left", "down", "up",      "start",
                                            "z",      "b",    "a",    "c_right", "c_left",
                                            "c_down", "c_up", "r",    "l"};

// ROM files come in three byte orders, and the movie has the word in any of them.
bool has_n64_check_word(std::string_view rom, std::string_view word) {
  constexpr std::size_t kPlace = 0x10;
  for (unsigned order = 0; order < 4 && rom.size() >= kPlace + 4; ++order) {
    std::size_t same = 0;
    while (same < 4 && rom[kPlace + (same ^ order)] == word[same]) ++same;
    if (same == 4) return true;
  }
  return false;
}

absl::Status read_m64_header(std::string_view bytes, unsigned version, Movie& movie) {
  const unsigned start = little_endian_at(bytes, kM64Start, 2);
  if (start == 1) movie.starts_from = "a save state of Mupen64";
  if (start == 4) movie.starts_from = "saved RAM";
  if (start != 2 && movie.starts_from.empty()) {
    return error_at_offset(movie, kM64Start, cat("expected a start of 1, 2 or 4, found ", start));
  }
  if (bytes[kM64FrameRate] == 50) movie.add_note(kPalNote);
  if (version < 3) return absl::OkStatus();
  const std::string_view name = bytes.substr(kM64RomName, 32);
  movie.rom_name = name.substr(0, name.find('\0'));
  if (little_endian_at(bytes, kM64RomCheck, 4) == 0) return absl::OkStatus();
  movie.fits_rom = [word = std::string(bytes.substr(kM64RomCheck, 4))](std::string_view rom) {
    return has_n64_check_word(rom, word);
  };
  return absl::OkStatus();
}

}  // namespace

absl::Status read_m64(std::string_view bytes, Movie& movie) {
  movie.format = "m64";
  movie.system = "n64";
  movie.counts_polls = true;
  movie.has_raw_stick = true;
  LOCKSTEP_TRY(require_bytes(bytes, kM64Version + 4, "its header", movie));
  const unsigned version = little_endian_at(bytes, kM64Version, 4);
  if (version < 1 || version > 3) {
    return error_at_offset(movie, kM64Version, cat("expected M64 version 1 to 3, found ", version));
  }
  std::size_t at = version == 3 ? 0x400 : 0x200;
  LOCKSTEP_TRY(require_bytes(bytes, at, "its header", movie));
  LOCKSTEP_TRY(read_m64_header(bytes, version, movie));
  std::vector<std::pair<std::uint8_t, PadBits>> pads;
  for (std::uint8_t pad = 0; pad < 4; ++pad) {
    if ((bytes[kM64Pads] >> pad & 1) != 0) pads.emplace_back(pad, PadBits(pad, kM64Buttons));
  }
  if (pads.empty()) return error_at_offset(movie, kM64Pads, "the header names no pad");
  // The count is that of all pads together, and samples that were taken back may follow them.
  const std::uint64_t samples = little_endian_at(bytes, kM64Samples, 4);
  const std::uint64_t end = at + kM64SampleSize * samples;
  LOCKSTEP_TRY(require_bytes(bytes, end, counted(samples, "sample"), movie));
  while (at < end) {
    MovieFrame& frame = movie.frames.emplace_back();
    for (auto& [pad, buttons] : pads) {
      if (at == end) break;
      const std::uint32_t bits = little_endian_at(bytes, at, 2);
      const std::string_view stick = bytes.substr(at + 2, 2);
      at += kM64SampleSize;
      if ((bits & kM64Reset) == kM64Reset) {
        frame.console = MovieFrame::Console::reset;
        break;
      }
      LOCKSTEP_TRY(buttons.hold(bits, frame, movie));
      frame.move(pad_button_name(pad, "left_x"), static_cast<std::int8_t>(stick[0]));
      frame.move(pad_button_name(pad, "left_y"), static_cast<std::int8_t>(stick[1]));
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep
