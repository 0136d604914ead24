#include "replay/movie/formats/bk2_key.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace lockstep {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

constexpr std::string_view kPadButtons[] = {
    "a",      "b",      "select",  "start", "up",     "down",     "left",     "right",
    "l",      "r",      "x",       "y",     "c",      "z",        "mode",     "button",
    "b1",     "b2",     "run",     "pause", "x1",     "x2",       "x3",       "x4",
    "y1",     "y2",     "y3",      "y4",    "option", "option_1", "option_2", "l_up",
    "l_down", "l_left", "l_right", "r_up",  "r_down", "r_left",   "r_right"};

// Cores of one system differ in what they call a button.
constexpr NamePair kColumnAliases[] = {
    {"dpad u", "up"},   {"dpad d", "down"},     {"dpad l", "left"},     {"dpad r", "right"},
    {"d-pad up", "up"}, {"d-pad down", "down"}, {"d-pad left", "left"}, {"d-pad right", "right"},
    {"i", "b1"},        {"ii", "b2"},           {"iii", "b3"},          {"iv", "b4"},
    {"v", "b5"},        {"vi", "b6"},           {"△", "triangle"},      {"□", "square"},
    {"○", "circle"}};

constexpr std::string_view kSystemsColumns[][3] = {{"nes", "zapper x", "gun_x"},
                                                   {"nes", "zapper y", "gun_y"},
                                                   {"nes", "fire", "trigger"},
                                                   {"snes", "mouse x", "mouse_dx"},
                                                   {"snes", "mouse y", "mouse_dy"},
                                                   {"snes", "mouse left", "mouse_left"},
                                                   {"snes", "mouse right", "mouse_right"},
                                                   {"nds", "touch x", "touch_x"},
                                                   {"nds", "touch y", "touch_y"},
                                                   {"n64", "x axis", "left_x"},
                                                   {"n64", "y axis", "left_y"},
                                                   {"psx", "x", "cross"},
                                                   {"psx", "left stick, button", "l3"},
                                                   {"psx", "right stick, button", "r3"},
                                                   {"psx", "lstick x", "left_x"},
                                                   {"psx", "lstick y", "left_y"},
                                                   {"psx", "rstick x", "right_x"},
                                                   {"psx", "rstick y", "right_y"},
                                                   {"psx", "left stick left / right", "left_x"},
                                                   {"psx", "left stick up / down", "left_y"},
                                                   {"psx", "right stick left / right", "right_x"},
                                                   {"psx", "right stick up / down", "right_y"}};

constexpr std::string_view kPressAxes[] = {"left_x", "left_y",   "right_x",  "right_y", "gun_x",
                                           "gun_y",  "mouse_dx", "mouse_dy", "touch_x", "touch_y"};

// BizHawk logs these for every Game Boy Advance game, whether or not its cartridge has the sensor.
constexpr std::string_view kSensors[] = {"tilt_x", "tilt_y", "tilt_z", "light_sensor"};

// Each column is its letter and its name.
struct UsualColumns {
  std::string_view system;
  std::string_view console;
  std::string_view pad;
};

constexpr UsualColumns kUsualColumns[] = {
    {"nes", "PPower|rReset", "UUp|DDown|LLeft|RRight|SStart|sSelect|BB|AA"},
    {"snes", "rReset|PPower", "UUp|DDown|LLeft|RRight|sSelect|SStart|YY|BB|XX|AA|lL|rR"},
    {"gb", "", "UUp|DDown|LLeft|RRight|SStart|sSelect|BB|AA|PPower"},
    {"gba", "", "UUp|DDown|LLeft|RRight|SStart|sSelect|BB|AA|lL|rR|PPower"},
    {"genesis", "PPower|rReset", "UUp|DDown|LLeft|RRight|AA|BB|CC|SStart|XX|YY|ZZ|MMode"},
    {"sms", "rReset|pPause", "UUp|DDown|LLeft|RRight|1B1|2B2|SStart"},
    {"gamegear", "rReset", "UUp|DDown|LLeft|RRight|1B1|2B2|SStart"},
    {"atari2600", "rReset|sSelect|PPower|lToggle Left Difficulty|rToggle Right Difficulty",
     "UUp|DDown|LLeft|RRight|BButton"},
    {"pce", "", "UUp|DDown|LLeft|RRight|sSelect|RRun|2B2|1B1"}};

std::string word_of_column(std::string_view name, std::string_view system) {
  std::string word = absl::AsciiStrToLower(std::string(name));
  const auto* alias = std::ranges::find(kColumnAliases, word, &NamePair::first);
  if (alias != std::end(kColumnAliases)) return std::string(alias->second);
  for (const auto& [own_system, theirs, ours] : kSystemsColumns) {
    if (own_system == system && theirs == word) return std::string(ours);
  }
  // Another system's device of the same name may count differently.
  if (word.starts_with("mouse ") || word.starts_with("touch ")) return word;
  std::ranges::replace(word, ' ', '_');
  return word;
}

LogColumn::Kind kind_of_column(const LogColumn& column, std::string_view system) {
  using enum LogColumn::Kind;
  const std::string& word = column.word;
  // An Atari's Reset is a switch that the game reads, and that starts most games.
  if (word == "reset") return system.starts_with("atari") ? button : reset;
  if (word == "power") return power;
  if (system == "nds" && word == "touch") return button;
  if (std::ranges::count(kSensors, word) > 0) return sensor;
  if (system == "atari2600" && word.ends_with("_difficulty")) return difficulty;
  if (system == "n64" && word.starts_with("a_")) return stick_push;
  if (std::ranges::count(kPressAxes, word) > 0) return axis;
  const auto is_plain = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  return column.is_known || (column.pad && std::ranges::all_of(word, is_plain)) ? button : other;
}

LogColumn column_named(std::string_view name, std::string_view system) {
  LogColumn column{excerpt(name, 60)};
  std::string_view rest = name;
  const std::string_view first = take_until(rest, ' ');
  const auto number = first.starts_with('P') ? parse_integer<std::uint8_t>(first.substr(1)) : 0;
  if (number > 0 && !rest.empty()) column.pad = *number - 1;
  column.word = word_of_column(column.pad ? rest : name, system);
  column.is_known = std::ranges::count(kPadButtons, column.word) > 0;
  column.kind = kind_of_column(column, system);
  column.button.name = pad_button_name(column.pad.value_or(0), column.word);
  return column;
}

// An axis is a number and a comma, and stands before the buttons.
std::size_t count_cells(std::string_view field) {
  return std::ranges::count(field, ',') + field.size() - (field.rfind(',') + 1);
}

LogGroup usual_group(std::string_view names, std::string_view prefix, std::size_t size,
                     std::string_view system) {
  LogGroup group;
  while (!names.empty() && group.size() < size) {
    const std::string_view name = take_until(names, '|');
    group.push_back(column_named(cat(prefix, name.substr(1)), system));
    group.back().mark = name[0];
  }
  group.resize(size, {"a column with no name"});
  return group;
}

absl::StatusOr<std::vector<LogGroup>> usual_groups(const TextLines& row, std::string_view system) {
  const auto* usual = std::ranges::find(kUsualColumns, system, &UsualColumns::system);
  if (usual == std::end(kUsualColumns)) {
    return row.error("no LogKey names the columns, and the header's Platform does not tell them");
  }
  std::vector<LogGroup> groups;
  unsigned pads = 0;
  for (const std::string_view field : fields_of_row(row.line())) {
    const std::size_t axes = std::ranges::count(field, ',');
    const std::size_t size = count_cells(field) - axes;
    if (groups.empty() && !usual->console.empty()) {
      groups.push_back(usual_group(usual->console, "", size, system));
    } else {
      groups.push_back(
          usual_group(usual->pad, size == 0 ? "" : cat("P", ++pads, " "), size, system));
    }
    groups.back().insert(groups.back().begin(), axes, {"an axis with no name"});
  }
  return groups;
}

std::vector<LogGroup> split_as_row(const LogGroup& columns, std::string_view row) {
  std::vector<LogGroup> groups;
  auto next = columns.begin();
  for (const std::string_view field : fields_of_row(row)) {
    const auto end = next + std::min<std::ptrdiff_t>(count_cells(field), columns.end() - next);
    if (next != end) groups.emplace_back(std::exchange(next, end), end);
  }
  // A row may end early between two pads, but not within one.
  for (; next != columns.end(); ++next) {
    if (groups.empty() || groups.back().back().pad != next->pad) groups.emplace_back();
    groups.back().push_back(*next);
  }
  return groups;
}

}  // namespace

std::vector<std::string_view> fields_of_row(std::string_view row) {
  std::vector<std::string_view> fields;
  for (row.remove_prefix(1); !row.empty();) fields.push_back(take_until(row, '|'));
  return fields;
}

absl::StatusOr<std::vector<LogGroup>> log_groups(const TextLines& key, const TextLines& first_row,
                                                 std::string_view system) {
  std::string_view rest = key.line();
  const bool has_label = rest.starts_with("LogKey:");
  if (has_label) take_until(rest, ':');
  std::vector<LogGroup> groups;
  std::set<std::string> seen;
  while (!rest.empty()) {
    LogGroup group;
    for (std::string_view names = take_until(rest, '#'); !names.empty();) {
      const std::string_view name = trimmed(take_until(names, '|'));
      if (name.empty()) continue;
      group.push_back(column_named(name, system));
      if (seen.insert(absl::AsciiStrToLower(std::string(name))).second) continue;
      return key.error(name, cat("\"", group.back().name, "\" is listed twice"));
    }
    if (!group.empty()) groups.push_back(std::move(group));
  }
  if (groups.empty()) return usual_groups(first_row, system);
  if (groups.size() > 1) return groups;
  // stable-retro leaves out the console's group, which its rows do have.
  if (!has_label) {
    groups[0].insert(groups[0].begin(),
                     {column_named("Reset", system), column_named("Power", system)});
  }
  return split_as_row(groups[0], first_row.line());
}

}  // namespace lockstep
