#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text_lines.h"
#include "replay/movie/movie.h"

// What the columns of a BK2's input log mean.
namespace lockstep {

struct LogColumn {
  enum class Kind : std::uint8_t {
    button,
    reset,
    power,
    axis,
    stick_push,  ///< A button that pushes the stick all the way.
    difficulty,  ///< Flips one of the Atari's switches.
    sensor,      ///< A number that rests at 0.
    other,
  };

  std::string name;
  Kind kind = Kind::other;
  std::optional<unsigned> pad;  ///< From 0; nothing for the console's own.
  std::string word;             ///< Our name for it, without the pad.
  bool is_known = false;        ///< Some pad has a button of this name.
  char mark = 0;                ///< The letter of a press, where the columns were assumed.

  MovieButton button;
  std::optional<int> rest;  ///< Where an axis stood in the first frame.
  bool was_down = false;
  bool is_at_a = false;  ///< The position of a difficulty switch.
};

/// The columns between two bars of a row.
using LogGroup = std::vector<LogColumn>;

/// The groups that a key line names. Where it does not say how they are split, `first_row` does.
/// With an empty key, they are the usual ones of the system.
absl::StatusOr<std::vector<LogGroup>> log_groups(const TextLines& key, const TextLines& first_row,
                                                 std::string_view system);

/// What stands between the bars of a row.
[[nodiscard]] std::vector<std::string_view> fields_of_row(std::string_view row);

}  // namespace lockstep
