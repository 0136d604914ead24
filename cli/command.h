#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/exit_code.h"
#include "base/status.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace lockstep::cli {

/// One argument of a command, for adding constraints.
class Argument {
 public:
  explicit Argument(CLI::Option* option) : option_(option) {}
  Argument& required();
  Argument& one_of(const std::vector<std::string>& values);
  Argument& between(std::uint64_t low, std::uint64_t high);
  /// The word that stands for the value in the help, such as FILE.
  Argument& shown_as(const std::string& word);
  Argument& excludes(const Argument& other);
  Argument& needs(const Argument& other);
  /// Leaves it out of the help: it is not for users and may change.
  Argument& hide();

 private:
  CLI::Option* option_;
};

/// A subcommand. It wraps CLI11, whose header is too slow to compile once for each subcommand.
/// Names are "--long", "-s,--long", or a bare word for a positional argument. Targets must outlive
/// the parse; their initial values are the defaults.
class Command {
 public:
  using Action = std::function<absl::StatusOr<ExitCode>()>;
  /// Gets the command line from the subcommand on, and the action that it may call.
  using Wrapper =
      std::function<absl::StatusOr<ExitCode>(const std::vector<std::string>&, const Action&)>;

  /// What the commands of one command line tell the parser.
  struct Shared {
    Action chosen;
    std::string job;  ///< The heading in --help of the commands that are added next.
    std::vector<const CLI::Option*> reports;
    std::vector<std::pair<const CLI::App*, Wrapper>> wrappers;
  };

  Command(CLI::App* app, Shared* shared) : app_(app), shared_(shared) {}

  /// `example` is one or more command lines, for the end of --help.
  Command subcommand(const std::string& name, const std::string& summary,
                     const std::string& example);
  /// Lists the subcommands that follow under this heading.
  void begin_job(const std::string& heading) { shared_->job = heading; }
  /// Leaves the command out of the help: it is not for users and may change.
  void hide();

  Argument flag(const std::string& names, bool& target, const std::string& help);
  Argument option(const std::string& names, std::string& target, const std::string& help);
  /// A named option may be repeated; a positional one takes all remaining words.
  Argument option(const std::string& names, std::vector<std::string>& target,
                  const std::string& help);
  /// Decimal, or hexadecimal after "0x".
  Argument option(const std::string& names, std::uint64_t& target, const std::string& help);
  Argument option(const std::string& names, std::optional<std::uint64_t>& target,
                  const std::string& help);
  Argument option(const std::string& names, unsigned& target, const std::string& help);
  Argument option(const std::string& names, std::int64_t& target, const std::string& help);
  /// Read by parse_duration.
  Argument option(const std::string& names, std::chrono::milliseconds& target,
                  const std::string& help);
  /// For any other type. An error from `take` is a usage error that names the option.
  Argument custom(const std::string& names, std::function<absl::Status(const std::string&)> take,
                  const std::string& help);

  /// A file that the command writes, and that is no trace. Before any work it is tried for writing,
  /// and an earlier report of that name is removed.
  Argument report(const std::string& names, std::string& path, const std::string& help);

  /// What runs if this command is chosen. An error is printed, and sets exit code 2 or 3.
  void on_run(Action action);
  /// What runs in place of that action.
  void around_run(Wrapper wrapper);

  /// Makes the storage for this command's arguments, and runs `action` on it.
  template <class Arguments>
  Arguments& runs(absl::StatusOr<ExitCode> (*action)(const Arguments&)) {
    const auto arguments = std::make_shared<Arguments>();
    on_run([arguments, action] { return action(*arguments); });
    return *arguments;
  }

 private:
  CLI::App* app_;
  Shared* shared_;
};

/// Parses the command line with the commands that `add_commands` declares, and runs the choice.
ExitCode run_command_line(int argc, char** argv, void (*add_commands)(Command&));

}  // namespace lockstep::cli
