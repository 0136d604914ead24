#include "replay/movie/movie.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <tuple>

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "replay/movie/rom_checksum.h"

namespace lockstep {
namespace {

constexpr std::string_view kButtonOrder[] = {
    "a", "b", "select", "start", "up",   "down",   "left", "right", "l",  "r",
    "x", "y", "c",      "z",     "mode", "button", "b1",   "b2",    "run"};

auto order_of_button(std::string_view name) {
  const auto [pad, button] = split_button_name(name);
  return std::tuple(pad, std::ranges::find(kButtonOrder, button), button);
}

template <class T>
void shift_items(std::vector<T>& items, std::int64_t offset, const T& idle) {
  if (offset < 0) items.erase(items.begin(), items.begin() - offset);
  if (offset > 0) items.insert(items.begin(), offset, idle);
}

void write_axes(std::string_view key, const std::map<std::string, int>& axes, JsonWriter& json) {
  if (axes.empty()) return;
  json.key(key).begin_object();
  for (const auto& [name, value] : axes) json.field(name, value);
  json.end_object();
}

}  // namespace

void MovieFrame::move(const std::string& axis, int position) {
  axes.erase(axis);
  if (position != 0) axes.emplace(axis, position);
}

Command Movie::command(std::size_t frame) const {
  if (idle) return commands[frame];
  const bool is_tick = counts_polls && frames[frame].console == MovieFrame::Console::none;
  return press(frames[frame], is_tick ? "ticks" : "frames");
}

Command Movie::press(const MovieFrame& frame, std::string_view unit) const {
  JsonWriter json;
  json.begin_object();
  if (!has_raw_stick) write_axes("axes", frame.axes, json);
  json.key("buttons").begin_array();
  for (std::size_t button = 0; button < buttons.size(); ++button) {
    if ((frame.held >> button & 1) != 0) json.value(buttons[button]);
  }
  json.end_array();
  if (frame.console != MovieFrame::Console::none) {
    json.field("console", frame.console == MovieFrame::Console::reset ? "reset" : "power");
  }
  if (unit == "frames") json.field(unit, 1);
  if (has_raw_stick) write_axes("stick", frame.axes, json);
  if (unit == "ticks") json.field(unit, 1);
  return {"press", json.end_object().take()};
}

absl::Status Movie::shift(std::int64_t offset) {
  const auto count = static_cast<std::int64_t>(size());
  if (offset <= -count || offset > kMaxFrameOffset) {
    return bad_input(cat(path, ": expected a frame offset from ", 1 - count, " to ",
                         kMaxFrameOffset, ", found ", offset));
  }
  if (idle) {
    shift_items(commands, offset, *idle);
  } else {
    shift_items(frames, offset, MovieFrame());
  }
  return absl::OkStatus();
}

absl::Status Movie::check_rom(std::string_view rom, const std::string& given_name) {
  if (rom_checksum.empty() && !fits_rom) {
    add_note("has no checksum of its ROM, so the ROM was not checked");
    return absl::OkStatus();
  }
  if (fits_rom ? fits_rom(rom) : rom_has_checksum(rom, rom_checksum)) return absl::OkStatus();
  return bad_input(
      cat(path, ": the movie is for another ROM, \"", excerpt(rom_name, 80), "\"",
          fits_rom ? "" : cat(" (", checksum_name(rom_checksum), " ", to_hex(rom_checksum), ")"),
          ", not for ", given_name));
}

absl::Status Movie::hold(MovieButton& button, MovieFrame& frame) {
  if (!button.bit) {
    const std::size_t bit = std::ranges::find(buttons, button.name) - buttons.begin();
    if (bit == 64)
      return bad_input(cat(path, ": the movie presses more than 64 different buttons"));
    if (bit == buttons.size()) buttons.push_back(button.name);
    button.bit = bit;
  }
  frame.held |= std::uint64_t{1} << *button.bit;
  return absl::OkStatus();
}

void Movie::sort_buttons() {
  const std::vector<std::string> before = buttons;
  std::ranges::sort(buttons, {}, order_of_button);
  std::vector<std::uint64_t> masks;
  masks.reserve(before.size());
  for (const std::string& name : before) {
    masks.push_back(std::uint64_t{1} << (std::ranges::find(buttons, name) - buttons.begin()));
  }
  for (MovieFrame& frame : frames) {
    for (std::uint64_t rest = std::exchange(frame.held, 0); rest != 0; rest &= rest - 1) {
      frame.held |= masks[std::countr_zero(rest)];
    }
  }
}

void Movie::drop_idle_aim() {
  const auto mask_of = [&](unsigned pad, std::string_view button) {
    const std::size_t bit =
        std::ranges::find(buttons, pad_button_name(pad, button)) - buttons.begin();
    return bit < buttons.size() ? std::uint64_t{1} << bit : 0;
  };
  bool has_idle_gun = false;
  for (MovieFrame& frame : frames) {
    std::erase_if(frame.axes, [&](const auto& axis) {
      const auto [pad, name] = split_button_name(axis.first);
      const bool is_idle_gun = name.starts_with("gun_") && mask_of(pad, "trigger") == 0;
      has_idle_gun = has_idle_gun || is_idle_gun;
      return is_idle_gun ||
             (name.starts_with("touch_") && (frame.held & mask_of(pad, "touch")) == 0);
    });
  }
  if (has_idle_gun) add_note("has a light gun plugged in and never fires it; it is left out");
}

void Movie::add_note(std::string_view text) {
  std::string note = cat(path, " ", text);
  if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
}

std::string pad_button_name(unsigned pad, std::string_view button) {
  return pad == 0 ? std::string(button) : cat("p", pad + 1, "_", button);
}

std::pair<unsigned, std::string_view> split_button_name(std::string_view name) {
  if (!name.starts_with('p')) return {0, name};
  unsigned number = 0;
  const char* end = std::from_chars(name.data() + 1, name.data() + name.size(), number).ptr;
  const std::string_view rest = name.substr(end - name.data());
  if (number < 2 || !rest.starts_with('_')) return {0, name};
  return {number - 1, rest.substr(1)};
}

}  // namespace lockstep
