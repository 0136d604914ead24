#include "verify/certify/shell_line.h"

#include <algorithm>
#include <array>

#include "base/cat.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

// One command of a line. Its words keep their quotes.
struct ShellCommand {
  std::vector<std::string> words;
  std::string ending;  // The operator after it. A line break is ";", and the last has none.
};

// Where the quotation, escape or substitution that starts at `at` ends.
std::size_t end_of_unit(std::string_view line, std::size_t at) {
  const std::string_view rest = line.substr(at);
  if (rest[0] == '\\') return std::min(at + 2, line.size());
  if (rest[0] == '\'' || rest[0] == '`') {
    return std::min(line.find(rest[0], at + 1), line.size() - 1) + 1;
  }
  const bool is_quote = rest[0] == '"';
  if (!is_quote && !rest.starts_with("$(") && !rest.starts_with("<(")) return at + 1;
  for (at += is_quote ? 1 : 2; at < line.size() && line[at] != (is_quote ? '"' : ')');) {
    at = is_quote && (line[at] == '\'' || line[at] == '<') ? at + 1 : end_of_unit(line, at);
  }
  return std::min(at + 1, line.size());
}

std::vector<ShellCommand> split_commands(std::string_view line) {
  constexpr std::string_view kWordEnds = " \t\r\n;&|()";
  std::vector<ShellCommand> commands(1);
  for (std::size_t at = 0; at < line.size();) {
    const std::string_view rest = line.substr(at);
    if (rest[0] == '#') {
      at = line.find('\n', at);
    } else if (rest.starts_with("\\\n")) {
      at += 2;
    } else if (std::string_view("\n;&|").find(rest[0]) != std::string_view::npos) {
      const std::size_t size = rest.starts_with("&&") || rest.starts_with("||") ? 2 : 1;
      at += size;
      if (commands.back().words.empty()) continue;
      commands.back().ending = rest[0] == '\n' ? ";" : rest.substr(0, size);
      commands.emplace_back();
    } else if (kWordEnds.find(rest[0]) != std::string_view::npos) {
      ++at;
    } else {
      const std::size_t start = at;
      while (at < line.size() && (kWordEnds.find(line[at]) == std::string_view::npos ||
                                  (line[at] == '&' && (line[at - 1] | 2) == '>'))) {  // >& and <&
        at = end_of_unit(line, at);
      }
      const std::string_view word = line.substr(start, at - start);
      if (word != "{" && word != "}") commands.back().words.emplace_back(word);
    }
  }
  if (commands.back().words.empty()) commands.pop_back();
  if (!commands.empty() && commands.back().ending == ";") commands.back().ending.clear();
  return commands;
}

// The line in `sh -c LINE`, wherever in the words that stands; else null.
const std::string* line_for_another_shell(const std::vector<std::string>& words) {
  constexpr std::array kShells = {"sh", "bash", "dash", "zsh", "ksh"};
  const auto shell = std::ranges::find_if(words, [&](const std::string& word) {
    return std::ranges::count(kShells, file_name_of(word)) != 0;
  });
  const auto option = std::find_if(shell, words.end(), [](const std::string& word) {
    return word.starts_with('-') && !word.starts_with("--") && word.find('c') != word.npos;
  });
  return words.end() - option > 1 ? &option[1] : nullptr;
}

// As after "||" in `game || exit 1`.
bool always_fails(const ShellCommand& command) {
  const std::vector<std::string>& words = command.words;
  return words[0] == "false" || (words[0] == "exit" && (words.size() == 1 || words[1] != "0"));
}

std::string hider_in_line(std::string_view line, bool is_strict);

std::string hider_in_words(const std::vector<std::string>& words) {
  const std::string& first = words[0];
  for (const char* word : {"if", "elif", "while", "until", "trap", "eval", "coproc"}) {
    if (first == word) return cat("'", word, "'");
  }
  if (first == "set" && words.size() > 1 && words[1].starts_with('+')) return "'set +'";
  // An assignment on its own ends as its substitution does. Elsewhere that status is dropped.
  const bool is_assignment = words.size() == 1 && first.find('=') < first.find_first_of("$`");
  for (const std::string& word : words) {
    const std::size_t start = std::min({word.find("$("), word.find("<("), word.find('`')});
    if (start == std::string::npos || word.starts_with('\'')) continue;
    if (is_assignment) return hider_in_line(word.substr(start + 2), true);
    for (const char* program : {"{package}", "./"}) {
      if (word.find(program, start) != std::string::npos) return "a substitution in an argument";
    }
  }
  const std::string* inner = line_for_another_shell(words);
  if (inner == nullptr || inner->size() < 2) return "";
  const bool is_quoted = inner->starts_with('\'') || inner->starts_with('"');
  return hider_in_line(is_quoted ? inner->substr(1, inner->size() - 2) : *inner, false);
}

std::string hider_in_line(std::string_view line, bool is_strict) {
  const std::vector<ShellCommand> commands = split_commands(line);
  std::string unchecked;  // No shell stops for a failure before "&&", or after "!".
  for (std::size_t at = 0; at < commands.size(); ++at) {
    const auto& [words, ending] = commands[at];
    if (std::string hider = hider_in_words(words); !hider.empty()) return hider;
    if (words[0] == "!") unchecked = "!";
    if (ending == "&&") unchecked = ending;
    if (ending == "&") return "'&'";
    if (ending == "||") {
      if (at + 1 == commands.size() || !always_fails(commands[at + 1])) return "'||'";
      unchecked.clear();
    }
    if (ending == ";" && !unchecked.empty()) return cat("'", unchecked, "' before a later command");
    if (!is_strict && (ending == ";" || ending == "|")) return cat("'", ending, "' in 'sh -c'");
  }
  return "";
}

}  // namespace

std::vector<std::string> strict_shell() {
  // With these options bash reads a line as sh does, which may itself lack pipefail.
  return {"bash", "--posix", "-O", "xpg_echo", "-e", "-o", "pipefail", "-c"};
}

std::string hider_of_failure(const GateCommand& command) {
  if (command.is_shell_line) return hider_in_line(command.words[0], true);
  const std::string* line = line_for_another_shell(command.words);
  return line == nullptr ? "" : hider_in_line(*line, false);
}

}  // namespace lockstep
