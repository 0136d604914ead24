#include "cli/command.h"
#include "cli/output.h"

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "games/starter/starter.h"
#include "oracle/starter/starting_profile.h"

namespace lockstep::cli {
namespace {

struct NewArguments {
  std::string folder;
  std::string language = starter::languages().front();
  std::string original;
};

// NAME.json, or else the original's own name with that ending, in the working folder.
std::string profile_path(const NewArguments& arguments) {
  const std::string file = file_name_of(arguments.original);
  const std::string name =
      arguments.folder.empty() ? file.substr(0, file.rfind('.')) : arguments.folder;
  return name.ends_with(".json") ? name : name + ".json";
}

absl::StatusOr<ExitCode> write_starting_profile(const NewArguments& arguments) {
  constexpr std::size_t kLargestOriginal = std::size_t{2} << 30;
  const std::string path = profile_path(arguments);
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(arguments.original, kLargestOriginal));
  LOCKSTEP_ASSIGN(const StartingProfile profile,
                  StartingProfile::of(bytes, arguments.original, path));
  if (path_exists(path)) return bad_input(cat(path, ": already exists; give another NAME"));
  LOCKSTEP_TRY(write_file(path, profile.text));
  for (const std::string& text : profile.notes) note(text);
  print_line(cat("Created ", printable(path), " for ", profile.description, ". Next:"));
  for (const std::string& command : profile.commands) print_line("  " + printable(command));
  return ExitCode::passed;
}

absl::StatusOr<ExitCode> run_new(const NewArguments& arguments) {
  if (!arguments.original.empty()) return write_starting_profile(arguments);
  if (arguments.folder.empty())
    return bad_input("new: NAME or --profile is required, and a name cannot be ''");
  LOCKSTEP_ASSIGN(const auto commands,
                  starter::create_project(arguments.folder, arguments.language));
  print_line("Created " + printable(arguments.folder) + ". Next:");
  for (const std::string& command : commands) print_line("  " + printable(command));
  return ExitCode::passed;
}

}  // namespace

void add_new(Command& root) {
  Command command = root.subcommand(
      "new", "Start a game of your own, or a profile for an original",
      "lockstep new vault\nlockstep new vault --lang python\nlockstep new --profile game.exe");
  NewArguments& arguments = command.runs(run_new);
  command
      .option("NAME", arguments.folder,
              "The folder to create, whose last part names the game; or the profile")
      .shown_as("NAME");
  Argument original =
      command.option("--profile", arguments.original, "Write a profile for this ROM or program");
  command.option("--lang", arguments.language, "cpp and c give a plug-in, python an exec: runtime")
      .one_of(starter::languages())
      .excludes(original.shown_as("FILE"));
}

}  // namespace lockstep::cli
