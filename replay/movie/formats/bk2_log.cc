#include <algorithm>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "replay/movie/formats/bk2_key.h"
#include "replay/movie/formats/readers.h"

namespace lockstep {
namespace {

constexpr int kDsScreenHeight = 192;  // The cores put the touch screen below the other.

class InputLogReader {
 public:
  InputLogReader(TextLines lines, std::string_view sync_settings, Movie& movie)
      : lines_(std::move(lines)),
        settings_(absl::StrReplaceAll(std::string(sync_settings), {{" ", ""}})),
        movie_(movie) {}

  absl::Status read() {
    movie_.has_raw_stick = movie_.system == "n64";
    TextLines key("", "");
    while (lines_.next() && lines_.line() != "[/Input]" && lines_.line() != "[\\Input]") {
      if (lines_.line() == "[Input]") continue;
      if (!lines_.line().starts_with('|')) {
        if (!key.line().empty() || !movie_.frames.empty()) return lines_.error("expected a frame");
        key = lines_;
        continue;
      }
      if (movie_.frames.empty()) LOCKSTEP_TRY(name_columns(key));
      movie_.frames.emplace_back();
      LOCKSTEP_TRY(read_row());
    }
    return absl::OkStatus();
  }

 private:
  using Kind = LogColumn::Kind;

  absl::Status name_columns(const TextLines& key) {
    LOCKSTEP_ASSIGN(groups_, log_groups(key, lines_, movie_.system));
    std::erase_if(groups_, [](const LogGroup& group) { return group.empty(); });
    for (LogGroup& group : groups_) {
      for (LogColumn& column : group) {
        if (column.mark != 0)
          movie_.add_note("has an empty LogKey, so its platform's usual columns are assumed");
        if (column.kind != Kind::difficulty) continue;
        const std::string_view side = column.word.starts_with("toggle_left") ? "Left" : "Right";
        column.is_at_a = settings_.find(cat("\"", side, "Difficulty\":false")) < settings_.size();
      }
    }
    return absl::OkStatus();
  }

  absl::Status read_row() {
    const std::string_view row = lines_.line();
    if (!row.ends_with('|')) return lines_.error(row.substr(row.size()), "the frame is cut off");
    std::vector<std::string_view> fields = fields_of_row(row);
    // An empty field stands for a pad that is not plugged in, unless the row has enough without it.
    const auto is_empty = [](std::string_view field) { return field.empty(); };
    if (fields.size() - std::ranges::count_if(fields, is_empty) >= groups_.size()) {
      std::erase_if(fields, is_empty);
    }
    fields.resize(std::max(fields.size(), groups_.size()), row.substr(row.size()));
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const std::string_view field = fields[index];
      if (index >= groups_.size()) {
        LOCKSTEP_TRY(pass_over(field));
      } else if (field.empty() && index > 0 && groups_[index].front().pad) {
        movie_.add_note(
            "has rows without a pad that its LogKey names; that pad counts as idle there");
      } else {
        LOCKSTEP_TRY(read_group(groups_[index], field));
      }
    }
    return absl::OkStatus();
  }

  absl::Status pass_over(std::string_view field) {
    if (const std::size_t at = field.find_first_not_of('.'); at < field.size()) {
      return lines_.error(field.substr(at),
                          "the frame presses a column that the LogKey does not name");
    }
    if (!field.empty())
      movie_.add_note(
          "has rows with a pad that its LogKey does not name; it is idle, and left out");
    return absl::OkStatus();
  }

  absl::Status read_group(LogGroup& group, std::string_view rest) {
    bool is_other_device = false;
    for (std::size_t index = 0; index < group.size(); ++index) {
      LogColumn& column = group[index];
      if (rest.empty()) {
        return lines_.error(
            rest, cat("the frame's groups differ from the LogKey's at \"", column.name, "\""));
      }
      // Only an axis, which is a number and a comma, makes a field longer than its columns.
      std::string_view after = rest;
      const std::string_view cell = take_until(after, ',');
      const bool may_be_axis = rest.size() > group.size() - index && cell.size() < rest.size();
      if (const auto value = may_be_axis ? parse_integer<int>(trimmed(cell)) : std::nullopt) {
        LOCKSTEP_TRY(read_axis(column, *value, cell));
        is_other_device = is_other_device || (column.pad && column.kind == Kind::other);
        rest = after;
        continue;
      }
      const bool is_down = rest[0] != '.';
      if (is_down)
        LOCKSTEP_TRY(press(column_of_mark(group, column, rest[0]), is_other_device, rest));
      column.was_down = is_down;
      rest.remove_prefix(1);
    }
    if (rest.empty()) return absl::OkStatus();
    return lines_.error(
        rest, cat("expected a bar after the ", counted(group.size(), "column"), " of this group"));
  }

  // Cores order the same buttons differently, so a letter says more than an assumed place does.
  static LogColumn& column_of_mark(LogGroup& group, LogColumn& column, char mark) {
    if (column.mark == 0 || column.mark == mark) return column;
    const auto found = std::ranges::find(group, mark, &LogColumn::mark);
    return found == group.end() ? column : *found;
  }

  MovieFrame& frame() { return movie_.frames.back(); }

  absl::Status refuse(const LogColumn& column, std::string_view where) const {
    return lines_.error(where, unplayable(cat("\"", column.name, "\"")));
  }

  absl::Status read_axis(LogColumn& column, int value, std::string_view cell) {
    if (!column.rest) column.rest = column.kind == Kind::sensor ? 0 : value;
    if (column.kind != Kind::axis) {
      if (column.kind == Kind::button) {
        column.kind = Kind::other;
        note_idle_device(cat("a device with \"", column.name, "\""), movie_);
      }
      return value == column.rest ? absl::OkStatus() : refuse(column, cell);
    }
    if (value < INT16_MIN || value > UINT16_MAX)
      return lines_.error(cell, "the axis is out of its range");
    // A PlayStation's sticks have no sign, and 8 bits in most versions of BizHawk.
    if (movie_.system == "psx") value = (column.rest > 255 ? value : value * 256) - 32768;
    if (column.word == "touch_y") value += kDsScreenHeight;
    frame().move(column.button.name, value);
    return absl::OkStatus();
  }

  void push_stick(const LogColumn& column) {
    const bool is_upright = column.word == "a_up" || column.word == "a_down";
    frame().move(pad_button_name(column.pad.value_or(0), is_upright ? "left_y" : "left_x"),
                 column.word == "a_up" || column.word == "a_right" ? 127 : -128);
  }

  // The cores have a button for each position of the switch.
  absl::Status flip_difficulty(LogColumn& column) {
    if (column.was_down) return absl::OkStatus();
    column.is_at_a = !column.is_at_a;
    MovieButton position{cat(column.word.starts_with("toggle_left") ? "left" : "right",
                             "_difficulty_", column.is_at_a ? "a" : "b")};
    return movie_.hold(position, frame());
  }

  absl::Status press(LogColumn& column, bool is_other_device, std::string_view where) {
    using Console = MovieFrame::Console;
    if (column.kind == Kind::button && (column.is_known || !is_other_device)) {
      return movie_.hold(column.button, frame());
    }
    if (column.kind == Kind::difficulty) return flip_difficulty(column);
    if (column.kind == Kind::stick_push) {
      push_stick(column);
    } else if (column.kind == Kind::reset || column.kind == Kind::power) {
      frame().console =
          std::max(frame().console, column.kind == Kind::power ? Console::power : Console::reset);
    } else {
      return refuse(column, where);
    }
    return absl::OkStatus();
  }

  TextLines lines_;
  std::string settings_;
  Movie& movie_;
  std::vector<LogGroup> groups_;
};

}  // namespace

absl::Status read_bk2_log(TextLines lines, std::string_view sync_settings, Movie& movie) {
  return InputLogReader(std::move(lines), sync_settings, movie).read();
}

}  // namespace lockstep
