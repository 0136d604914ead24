#include "cli/command.h"
#include "cli/output.h"

#include "base/text.h"
#include "games/starter/starter.h"

namespace lockstep::cli {
namespace {

struct NewArguments {
  std::string folder;
  std::string language = starter::languages().front();
};

absl::StatusOr<ExitCode> run_new(const NewArguments& arguments) {
  LOCKSTEP_ASSIGN(const auto commands,
                  starter::create_project(arguments.folder, arguments.language));
  print_line("Created " + printable(arguments.folder) + ". Next:");
  for (const std::string& command : commands) print_line("  " + printable(command));
  return ExitCode::passed;
}

}  // namespace

void add_new(Command& root) {
  Command command = root.subcommand("new", "Start a game of your own, with a test and a trace",
                                    "lockstep new vault\nlockstep new vault --lang python");
  NewArguments& arguments = command.runs(run_new);
  command.option("NAME", arguments.folder, "The folder to create; its last part names the game")
      .shown_as("NAME")
      .required();
  command.option("--lang", arguments.language, "cpp and c give a plug-in, python an exec: runtime")
      .one_of(starter::languages());
}

}  // namespace lockstep::cli
