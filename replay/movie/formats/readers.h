#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text_lines.h"
#include "replay/movie/formats/movie_archive.h"
#include "replay/movie/movie.h"

// Each reader fills in a movie whose path is set.
namespace lockstep {

/// BizHawk's format, and stable-retro's dialect of it.
absl::Status read_bk2(const MovieArchive& zip, Movie& movie);
/// Its "Input Log.txt". `sync_settings` is the text of SyncSettings.json, or empty.
absl::Status read_bk2_log(TextLines lines, std::string_view sync_settings, Movie& movie);
/// FCEUX's, version 3, with a text or a binary log.
absl::Status read_fm2(std::string_view bytes, Movie& movie);
/// Gens's.
absl::Status read_gmv(std::string_view bytes, Movie& movie);
/// A demo of Doom or Doom II.
absl::Status read_lmp(std::string_view bytes, Movie& movie);
/// lsnes's.
absl::Status read_lsmv(const MovieArchive& zip, Movie& movie);
/// libTAS's, once it is inflated to a tar file.
absl::Status read_ltm(std::string_view bytes, Movie& movie);
/// Mupen64's.
absl::Status read_m64(std::string_view bytes, Movie& movie);
/// VisualBoyAdvance's.
absl::Status read_vbm(std::string_view bytes, Movie& movie);

/// A demo has no signature, so this looks at whether its header makes sense.
[[nodiscard]] bool looks_like_lmp(std::string_view bytes);

inline constexpr std::string_view kPalNote = "is a PAL movie: the core must be set to PAL too";

/// A game can tell what is in a port, even if nobody touches it.
inline void note_idle_device(std::string_view device, Movie& movie) {
  movie.add_note(cat("has ", device, " plugged in and never uses it; it is left out"));
}

[[nodiscard]] inline std::string unplayable(std::string_view what) {
  return cat("the movie uses ", what, ", which is not supported");
}

[[nodiscard]] inline absl::Status error_at_offset(const Movie& movie, std::size_t offset,
                                                  std::string_view message) {
  return bad_input(cat(movie.path, ": offset ", offset, ": ", message));
}

/// The bytes must be there.
[[nodiscard]] inline std::uint32_t little_endian_at(std::string_view bytes, std::size_t offset,
                                                    std::size_t size) {
  std::uint32_t number = 0;
  while (size-- > 0) number = number << 8 | static_cast<std::uint8_t>(bytes[offset + size]);
  return number;
}

/// Bad input unless the file is at least this long.
[[nodiscard]] inline absl::Status require_bytes(std::string_view bytes, std::uint64_t size,
                                                std::string_view purpose, const Movie& movie) {
  if (bytes.size() >= size) return absl::OkStatus();
  return error_at_offset(movie, bytes.size(),
                         cat("the movie is cut off: expected ", size, " bytes for ", purpose));
}

/// A pad whose buttons are the bits of a number, from the lowest.
class PadBits {
 public:
  PadBits(unsigned pad, std::span<const std::string_view> names) {
    for (const std::string_view name : names) buttons_.push_back({pad_button_name(pad, name)});
  }

  absl::Status hold(std::uint32_t bits, MovieFrame& frame, Movie& movie) {
    for (std::size_t at = 0; at < buttons_.size(); ++at) {
      if ((bits >> at & 1) != 0) LOCKSTEP_TRY(movie.hold(buttons_[at], frame));
    }
    return absl::OkStatus();
  }

 private:
  std::vector<MovieButton> buttons_;
};

}  // namespace lockstep
