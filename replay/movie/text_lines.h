#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "base/cat.h"
#include "base/status.h"

namespace lockstep {

/// The lines of a movie that is in memory, where binary data may follow them.
class MovieLines {
 public:
  MovieLines(std::string_view text, std::string name) : rest_(text), name_(std::move(name)) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  }

  /// Moves to the next line that is not blank; false at the end.
  bool next() {
    for (line_ = {}; line_.empty() && !rest_.empty(); ++number_) {
      line_ = rest_.substr(0, rest_.find_first_of("\r\n"));
      rest_.remove_prefix(line_.size());
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
      line_ = line_.substr(0, line_.find_last_not_of(" \t") + 1);
    }
    return !line_.empty();
  }

  [[nodiscard]] std::string_view line() const { return line_; }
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
};

}  // namespace lockstep
