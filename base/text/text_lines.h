#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/cat.h"
#include "base/status.h"

namespace lockstep {

/// Without spaces and tabs at either end. It still points into the text.
[[nodiscard]] inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Takes the text before the first separator, or all of it, off `rest`, and the separator too.
inline std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view part = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

/// Nothing unless the whole text is a number of this type.
template <class Integer>
[[nodiscard]] std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// The lines of a text that is in memory, where binary data may follow them.
class TextLines {
 public:
  TextLines(std::string_view text, std::string name) : rest_(text), name_(std::move(name)) {}

  /// Moves to the next line that is not blank; false at the end.
  bool next() {
    for (line_ = {}; line_.empty() && !rest_.empty(); ++number_) {
      line_ = rest_.substr(0, rest_.find_first_of("\r\n"));
      rest_.remove_prefix(line_.size());
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
      ends_in_tab_ = line_.ends_with('\t');
      line_ = line_.substr(0, line_.find_last_not_of(" \t") + 1);
    }
    return !line_.empty();
  }

  [[nodiscard]] std::string_view line() const { return line_; }
  /// From 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  /// As it was written; line() has no spaces or tabs at its end.
  [[nodiscard]] bool ends_in_tab() const { return ends_in_tab_; }
  /// The two halves of a header's "KEY VALUE".
  [[nodiscard]] std::string_view key() const { return line_.substr(0, line_.find_first_of(" \t")); }
  [[nodiscard]] std::string_view value() const {
    return line_.substr(std::min(line_.find_first_not_of(" \t", key().size()), line_.size()));
  }

  /// `where` is a part of the current line.
  [[nodiscard]] absl::Status error(std::string_view where, std::string_view message) const {
    return bad_input(cat(name_, ":", std::max<std::size_t>(number_, 1), ": byte ",
                         where.data() - line_.data() + 1, ": ", message));
  }
  [[nodiscard]] absl::Status error(std::string_view message) const { return error(line_, message); }

 private:
  std::string_view rest_;
  std::string name_;
  std::string_view line_;
  std::size_t number_ = 0;
  bool ends_in_tab_ = false;
};

}  // namespace lockstep
