#pragma once

#include <string>
#include <vector>

namespace lockstep::cli {

/// What the command line's definitions say about one command.
struct CommandReference {
  struct Option {
    std::vector<std::string> names;  ///< With their dashes; or the word for a positional argument.
    std::string value;               ///< Such as FILE or "a|b"; empty for a flag.
    std::string help;
  };

  std::string name;
  std::string job;  ///< The heading that it is listed under.
  std::string summary;
  std::string example;
  std::vector<Option> options;
  std::vector<CommandReference> commands;
};

/// In the roff of man pages.
[[nodiscard]] std::string manual_page(const CommandReference& root);

/// A script for "bash", "zsh" or "fish".
[[nodiscard]] std::string completion_script(const CommandReference& root, const std::string& shell);

}  // namespace lockstep::cli
