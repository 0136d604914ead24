#include "base/os/regex.h"

#include <regex.h>

#include <array>

#include "base/cat.h"

namespace lockstep {

struct Regex::Compiled {
  explicit Compiled(const std::string& pattern)
      : error(::regcomp(&expression, pattern.c_str(), REG_EXTENDED)) {}
  Compiled(const Compiled&) = delete;
  ~Compiled() {
    if (error == 0) ::regfree(&expression);
  }

  regex_t expression{};
  int error;
};

absl::StatusOr<Regex> Regex::compile(const std::string& pattern) {
  Regex regex;
  regex.compiled_ = std::make_shared<const Compiled>(pattern);
  if (regex.compiled_->error == 0) return regex;
  std::array<char, 200> reason{};
  ::regerror(regex.compiled_->error, &regex.compiled_->expression, reason.data(), reason.size());
  return bad_input(cat("not a regular expression: ", reason.data()));
}

std::optional<std::string> Regex::find(const std::string& text) const {
  std::array<regmatch_t, 2> matches{};
  if (compiled_ == nullptr ||
      ::regexec(&compiled_->expression, text.c_str(), matches.size(), matches.data(), 0) != 0) {
    return std::nullopt;
  }
  const regmatch_t& match = matches[compiled_->expression.re_nsub > 0 ? 1 : 0];
  return match.rm_so < 0 ? "" : text.substr(match.rm_so, match.rm_eo - match.rm_so);
}

}  // namespace lockstep
