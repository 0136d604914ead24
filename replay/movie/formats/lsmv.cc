#include <algorithm>

#include "base/text.h"
#include "replay/movie/formats/readers.h"
#include "replay/movie/rom_checksum.h"

namespace lockstep {
namespace {

constexpr std::string_view kLsmvSnesButtons[] = {"b",    "y",     "select", "start", "up", "down",
                                                 "left", "right", "a",      "x",     "l",  "r"};
constexpr std::string_view kLsmvGameBoyButtons[] = {"a",     "b",    "select", "start",
                                                    "right", "left", "up",     "down"};

constexpr std::string_view kLsmvMouseButtons[] = {"mouse_left", "mouse_right"};

// What one field of a row belongs to.
struct LsmvController {
  std::string device;
  std::optional<PadBits> pad;  // Nothing for a gun.
  std::size_t button_count = 0;
  unsigned port = 0;
};

bool is_lsmv_mark(char mark) { return mark != '.' && mark != ' ' && mark != '\t'; }

class LsmvReader {
 public:
  LsmvReader(const MovieArchive& zip, Movie& movie) : zip_(zip), movie_(movie) {}

  absl::Status read() {
    movie_.format = "lsmv";
    LOCKSTEP_TRY(read_header());
    LOCKSTEP_ASSIGN(const std::string log, zip_.read_text("input"));
    for (TextLines lines(log, movie_.path + ": input"); lines.next();)
      LOCKSTEP_TRY(read_row(lines));
    return absl::OkStatus();
  }

 private:
  // Each setting is a file of one line.
  absl::StatusOr<std::string> setting(const std::string& key,
                                      std::string_view fallback = "") const {
    LOCKSTEP_ASSIGN(const std::string text,
                    zip_.read_optional_text(zip_.has(key) ? key : "setting." + key));
    TextLines lines(text, key);
    return std::string(lines.next() ? lines.line() : fallback);
  }

  absl::Status read_header() {
    LOCKSTEP_ASSIGN(const std::string type, setting("gametype"));
    LOCKSTEP_ASSIGN(movie_.rom_name, setting("gamename"));
    LOCKSTEP_ASSIGN(const std::string checksum, setting("rom.sha256"));
    movie_.rom_checksum = parse_checksum(checksum);
    if (type.ends_with("_pal")) movie_.add_note(kPalNote);
    // A plain "savestate" is where the movie has led to, and not where it starts.
    if (zip_.has("savestate.anchor")) movie_.starts_from = "a save state of lsnes";
    for (const std::string& entry : zip_.entries()) {
      if (!entry.starts_with("moviesram.") && !entry.starts_with("initram.")) continue;
      LOCKSTEP_ASSIGN(const std::string bytes, zip_.read(entry));
      if (!bytes.empty()) movie_.starts_from = cat("saved RAM (", printable(entry), ")");
    }
    if (type == "gdmg" || type == "ggbc" || type == "ggbca") {
      movie_.system = "gb";
      controllers_.push_back({"gamepad", PadBits(0, kLsmvGameBoyButtons), 8});
      return absl::OkStatus();
    }
    if (!type.starts_with("snes_") && type.find("sgb_") == std::string::npos &&
        !type.starts_with("bsx") && type != "sufamiturbo") {
      return bad_input(
          cat(movie_.path, ": gametype: ", unplayable("the system " + excerpt(type, 40))));
    }
    movie_.system = "snes";
    LOCKSTEP_TRY(plug_in(0, "gamepad"));
    return plug_in(1, "none");
  }

  // The first pad in each port is pad 1 or 2, and the others follow from 3 on.
  absl::Status plug_in(unsigned port, std::string_view usual) {
    LOCKSTEP_ASSIGN(const std::string device, setting(cat("port", port + 1), usual));
    if (device == "none") return absl::OkStatus();
    if (device == "mouse") {
      controllers_.push_back({device, PadBits(port, kLsmvMouseButtons), 2, port});
      return absl::OkStatus();
    }
    const bool is_pad = device.starts_with("multitap") || device.find("gamepad") <= 1;
    const unsigned count = device.starts_with("multitap")                     ? 4
                           : device == "ygamepad16" || device == "justifiers" ? 2
                                                                              : 1;
    for (unsigned index = 0; index < count; ++index) {
      LsmvController& controller = controllers_.emplace_back(LsmvController{excerpt(device, 40)});
      controller.button_count = is_pad ? std::size(kLsmvSnesButtons) : 0;
      if (is_pad) controller.pad.emplace(index == 0 ? port : next_pad_++, kLsmvSnesButtons);
    }
    if (!is_pad) note_idle_device("a " + controllers_.back().device, movie_);
    return absl::OkStatus();
  }

  absl::Status read_controller(LsmvController& controller, std::string_view field,
                               const TextLines& lines, MovieFrame& frame) {
    const std::size_t count = std::min(controller.button_count, field.size());
    std::uint32_t bits = 0;
    for (std::size_t at = 0; at < count; ++at) bits |= is_lsmv_mark(field[at]) ? 1U << at : 0;
    if (controller.device == "mouse") {
      std::string_view rest = field.substr(count);
      for (const std::string_view axis : {"mouse_dx", "mouse_dy"}) {
        rest = trimmed(rest);
        const std::string_view text = take_until(rest, ' ');
        const auto motion = text.empty() ? 0 : parse_integer<std::int16_t>(text);
        if (!motion) return lines.error(text, "expected the mouse's motion, a number");
        frame.move(pad_button_name(controller.port, axis), *motion);
      }
      field = rest;
    }
    const std::size_t more = field.find_first_not_of(controller.pad ? ". \t" : ". \t0", count);
    if (more < field.size()) {
      return lines.error(
          field.substr(more),
          unplayable(controller.pad ? "buttons that a plain pad lacks" : "a " + controller.device));
    }
    return controller.pad ? controller.pad->hold(bits, frame, movie_) : absl::OkStatus();
  }

  // "FR 0 0|BYsSudlrAXLR": a new frame, a reset, perhaps a hard reset, and the reset's delay.
  absl::Status read_row(const TextLines& lines) {
    std::string_view rest = lines.line();
    const std::string_view system = rest.substr(0, rest.find('|'));
    const std::string_view flags = system.substr(0, system.find_first_of(" \t", 2));
    if (flags.size() < 2 || flags.size() > 3 || system.size() == rest.size()) {
      return lines.error("expected a row such as F. 0 0|B...........");
    }
    MovieFrame frame;
    if (is_lsmv_mark(flags[1])) {
      if (system.find_first_not_of(" \t0", flags.size()) < system.size()) {
        return lines.error(unplayable("a reset within a frame"));
      }
      const bool is_hard = flags.size() == 3 && is_lsmv_mark(flags[2]);
      frame.console = is_hard ? MovieFrame::Console::power : MovieFrame::Console::reset;
    }
    rest.remove_prefix(system.size());
    for (LsmvController& controller : controllers_) {
      if (rest.empty()) break;
      const std::string_view field = rest.substr(1, rest.find('|', 1) - 1);
      rest.remove_prefix(field.size() + 1);
      LOCKSTEP_TRY(read_controller(controller, field, lines, frame));
    }
    if (const std::size_t more = rest.find_first_not_of("|. \t"); more < rest.size()) {
      return lines.error(rest.substr(more), "the row presses a pad that no port has");
    }
    if (is_lsmv_mark(flags[0])) {
      movie_.frames.push_back(frame);
    } else if (movie_.frames.empty() || !movie_.frames.back().holds_the_same(frame) ||
               frame.console != MovieFrame::Console::none) {
      return lines.error(unplayable("input that changes within a frame (a subframe)"));
    }
    return absl::OkStatus();
  }

  const MovieArchive& zip_;
  Movie& movie_;
  std::vector<LsmvController> controllers_;
  unsigned next_pad_ = 2;
};

}  // namespace

absl::Status read_lsmv(const MovieArchive& zip, Movie& movie) {
  return LsmvReader(zip, movie).read();
}

}  // namespace lockstep
