#include "replay/movie/movie.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"
#include "replay/movie/bk2.h"
#include "replay/movie/fm2.h"
#include "replay/movie/rom_checksum.h"

namespace lockstep {

absl::StatusOr<Movie> Movie::load(const std::string& path) {
  LOCKSTEP_ASSIGN(const std::string bytes, read_text(path));
  LOCKSTEP_ASSIGN(Movie movie,
                  bytes.starts_with("PK") ? read_bk2(bytes, path) : read_fm2(bytes, path));
  if (movie.frames.empty()) return bad_input(cat(path, ": the movie has no frames"));
  movie.path = path;
  return movie;
}

absl::Status Movie::shift(std::int64_t offset) {
  const auto count = static_cast<std::int64_t>(frames.size());
  if (offset <= -count || offset > kMaxFrameOffset) {
    return bad_input(cat(path, ": expected a frame offset from ", 1 - count, " to ",
                         kMaxFrameOffset, ", found ", offset));
  }
  if (offset < 0) frames.erase(frames.begin(), frames.begin() - offset);
  if (offset > 0) frames.insert(frames.begin(), offset, MovieFrame());
  return absl::OkStatus();
}

absl::Status Movie::check_rom(std::string_view rom, const std::string& given_name) {
  if (rom_checksum.empty()) {
    notes.push_back(cat(path, " has no checksum of its ROM, so the ROM was not checked"));
    return absl::OkStatus();
  }
  if (rom_has_checksum(rom, rom_checksum)) return absl::OkStatus();
  return bad_input(cat(path, ": the movie is for another ROM, \"", excerpt(rom_name, 80), "\" (",
                       checksum_name(rom_checksum), " ", to_hex(rom_checksum), "), not for ",
                       given_name));
}

Command Movie::press(const MovieFrame& frame, std::string_view unit) const {
  JsonWriter json;
  json.begin_object().key("buttons").begin_array();
  for (std::size_t button = 0; button < buttons.size(); ++button) {
    if ((frame.held >> button & 1) != 0) json.value(buttons[button]);
  }
  json.end_array();
  if (frame.console != MovieFrame::Console::none) {
    json.field("console", frame.console == MovieFrame::Console::reset ? "reset" : "power");
  }
  return {"press", json.field(unit, 1).end_object().take()};
}

std::string pad_button_name(unsigned pad, std::string_view button) {
  return pad == 0 ? std::string(button) : cat("p", pad + 1, "_", button);
}

}  // namespace lockstep
