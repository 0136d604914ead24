#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Between the flat columns of a log and the nested values of a state.
namespace lockstep::logs {

/// Finds the field of a state that a column's name means.
class FieldNames {
 public:
  explicit FieldNames(std::string_view values);

  /// The pointer of the one field whose whole path reads as this name, or else ends in it.
  [[nodiscard]] std::optional<std::string> find(std::string_view column) const;

 private:
  std::multimap<std::string, std::string> by_path_;
  std::multimap<std::string, std::string> by_last_token_;
};

/// "ball.x", "ball/x" and "units[0].hp" as pointers.
[[nodiscard]] std::string pointer_of_column(std::string_view column);

/// The state that has these values at these pointers. Numbered tokens make lists, with null for an
/// element that is not given. Nothing if one pointer lies below another.
[[nodiscard]] std::optional<std::string> nested_state(
    const std::map<std::string, std::string>& fields);

/// The largest parts of a state that hold none of the pointers.
[[nodiscard]] std::vector<std::string> parts_without(std::string_view values,
                                                     const std::vector<std::string>& pointers);

}  // namespace lockstep::logs
