#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep {

/// Walks the members of an object, or the elements of an array, in canonical JSON.
/// Any other value, and an empty text, has no children.
class Children {
 public:
  explicit Children(std::string_view json);

  /// Moves to the first or next child; false after the last.
  bool next();
  /// The member's key, or the element's index.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view value() const { return value_; }

 private:
  std::string_view rest_;
  bool is_object_;
  std::size_t index_ = 0;
  std::string name_;
  std::string_view value_;
};

/// The content of a string in canonical JSON.
[[nodiscard]] std::string unquoted(std::string_view json);

}  // namespace lockstep
