#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "oracle/libretro/open.h"
#include "replay/drive/idle_commands.h"
#include "report/watch_report.h"

namespace lockstep::cli {
namespace {

struct WatchArguments {
  std::string runtime;
  RuntimeOptions options;
  Start start;
  std::string commands;
  std::optional<std::uint64_t> random;
  std::uint64_t idle = 300;
  WatchOptions watch;
  bool json = false;
};

absl::StatusOr<Runtime> runtime_to_watch(const WatchArguments& arguments) {
  const std::optional<std::string> profile = libretro_profile_in(arguments.runtime);
  if (!profile) return Runtime::open(arguments.runtime, arguments.options);
  LOCKSTEP_ASSIGN(AdapterFactory factory,
                  open_libretro(*profile, arguments.options, {.whole_memory = true}));
  return Runtime(arguments.runtime, std::move(factory));
}

absl::StatusOr<CommandSource> commands_to_watch(const WatchArguments& arguments,
                                                const Session& session) {
  if (!arguments.commands.empty()) return commands_in_file(arguments.commands);
  if (arguments.random) return random_commands(*arguments.random, arguments.start.seed);
  return idle_commands(session.reply(), arguments.idle);
}

absl::StatusOr<ExitCode> run_watch(const WatchArguments& arguments) {
  LOCKSTEP_ASSIGN(const Runtime runtime, runtime_to_watch(arguments));
  LOCKSTEP_ASSIGN(Session session, runtime.start());
  LOCKSTEP_TRY(session.reset(arguments.start));
  LOCKSTEP_ASSIGN(const CommandSource next, commands_to_watch(arguments, session));
  WatchOptions options = arguments.watch;
  options.values_are_ram = libretro_profile_in(arguments.runtime).has_value();
  LOCKSTEP_ASSIGN(const WatchResult result, watch(session, next, options));
  print(arguments.json ? watch_json(result) : watch_text(result));
  return ExitCode::passed;
}

}  // namespace

void add_watch(Command& root) {
  Command command =
      root.subcommand("watch", "List the addresses that change, or that follow a button",
                      "lockstep watch libretro:games/efp/nestopia.json --idle 100 --follow right");
  WatchArguments& arguments = command.runs(run_watch);
  add_runtime_argument(command, "RUNTIME", arguments.runtime);
  add_start_options(command, arguments.start);
  Argument commands =
      command.option("--commands", arguments.commands, "Play the commands in a file");
  Argument random = command.option("--random", arguments.random, "Play this many random commands");
  command.option("--idle", arguments.idle, "Play this many ticks with no button held")
      .excludes(commands.shown_as("FILE"))
      .excludes(random.excludes(commands));
  Argument follow = command.option("--follow", arguments.watch.follow,
                                   "Before each command, try this button against no button");
  command.option("--hold", arguments.watch.follow_ticks, "The ticks that each try lasts")
      .between(1, 10'000)
      .needs(follow.shown_as("BUTTON"));
  const auto add_range = [&arguments](const std::string& text) -> absl::Status {
    LOCKSTEP_ASSIGN(arguments.watch.ranges.emplace_back(), AddressRange::parse(text));
    return absl::OkStatus();
  };
  command.custom("--range", add_range, "Watch only these addresses").shown_as("FIRST-LAST");
  command.flag("--json", arguments.json, "Print one JSON object for each address");
  add_runtime_options(command, arguments.options);
}

}  // namespace lockstep::cli
