#include "base/cat.h"
#include "base/config.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "oracle/libretro/open.h"
#include "oracle/target/watch/writers.h"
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
  std::string type;
  std::vector<std::string> values;
  std::vector<std::string> changes;
  std::string writers;
  bool memory = false;
  bool mapped = false;
  bool paths = false;
  bool page_protection = false;
  bool json = false;
};

// An emulator core then gives all its RAM as its values.
absl::StatusOr<Runtime> runtime_to_watch(const WatchArguments& arguments,
                                         [[maybe_unused]] WatchOptions& options) {
#if LOCKSTEP_WITH_EMULATORS
  if (const auto profile = libretro_profile_in(arguments.runtime); profile && !arguments.mapped) {
    LOCKSTEP_ASSIGN(AdapterFactory factory,
                    open_libretro(*profile, arguments.options, {.whole_memory = true}));
    options.values_are_ram = true;
    return Runtime(arguments.runtime, std::move(factory));
  }
#endif
  return Runtime::open(arguments.runtime, arguments.options);
}

absl::StatusOr<CommandSource> commands_to_watch(const WatchArguments& arguments,
                                                const Session& session) {
  if (!arguments.commands.empty()) return commands_in_file(arguments.commands);
  if (arguments.random) return random_commands(*arguments.random, arguments.start.seed);
  return idle_commands(session.reply(), arguments.idle);
}

#if LOCKSTEP_WITH_PROGRAMS
absl::StatusOr<ExitCode> watch_program(const WatchArguments& arguments, Session& session,
                                       target::Inspectable& program, const CommandSource& next) {
  target::MemoryWatchOptions options{.common = arguments.watch, .finds_paths = arguments.paths};
  if (!arguments.type.empty()) options.type = arguments.type;
  if (!arguments.writers.empty()) {
    LOCKSTEP_ASSIGN(const target::WritersResult result,
                    find_writers(session, program, next, arguments.writers, options,
                                 arguments.page_protection));
    for (const std::string& warning : result.warnings) note("warning: " + warning);
    print(arguments.json ? writers_json(result) : writers_text(result));
    return ExitCode::passed;
  }
  for (const std::string& text : arguments.values) {
    LOCKSTEP_ASSIGN(options.filters.emplace_back(), target::WatchFilter::of_value(text));
  }
  for (const std::string& text : arguments.changes) {
    LOCKSTEP_ASSIGN(options.filters.emplace_back(), target::WatchFilter::of_change(text));
  }
  LOCKSTEP_ASSIGN(const WatchResult result, watch_memory(session, program, next, options));
  if (arguments.json && result.not_listed > 0)
    note(cat(with_commas(result.not_listed),
             " more are not listed; --value and --change narrow them"));
  print(arguments.json ? watch_json(result) : watch_text(result));
  return ExitCode::passed;
}
#endif

absl::StatusOr<ExitCode> run_watch(const WatchArguments& arguments) {
  WatchOptions options = arguments.watch;
  LOCKSTEP_ASSIGN(const Runtime runtime, runtime_to_watch(arguments, options));
  const auto program = std::make_shared<target::Inspectable*>();
  LOCKSTEP_ASSIGN(Session session, target::inspected(runtime, program).start());
  LOCKSTEP_TRY(session.reset(arguments.start));
  LOCKSTEP_ASSIGN(const CommandSource next, commands_to_watch(arguments, session));
  const bool needs_program = arguments.paths || !arguments.type.empty() ||
                             !arguments.values.empty() || !arguments.changes.empty() ||
                             !arguments.writers.empty();
#if LOCKSTEP_WITH_PROGRAMS
  if (*program != nullptr && !arguments.mapped) {
    // Through a stub all of the memory takes a while, and under Wine or DOSBox most of it is
    // theirs.
    const target::Profile& profile = (*program)->profile();
    if (needs_program || arguments.memory || !options.ranges.empty() ||
        profile.back_end->engine == "native" || !profile.values.has_values()) {
      return watch_program(arguments, session, **program, next);
    }
  }
#endif
  if (needs_program || (arguments.memory && !options.values_are_ram)) {
    return bad_input(
        "--memory, --type, --value, --change, --paths and --writers are for the memory of a "
        "program, as under native: or gdb:");
  }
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
  const Argument memory =
      command.flag("--memory", arguments.memory, "Watch all writable memory, under gdb: too");
  command.flag("--mapped", arguments.mapped, "Watch only the profile's values").excludes(memory);
  command.option("--type", arguments.type, "What a program's memory is read as (default <i4)")
      .shown_as("TYPE");
  command.option("--value", arguments.values, "Keep what has this value; may be repeated")
      .shown_as("N[@STEP]");
  command
      .option("--change", arguments.changes,
              "Keep what has increased, decreased, changed, stayed unchanged or changed by N")
      .shown_as("HOW[@FROM-TO]");
  command.flag("--paths", arguments.paths, "Find the pointers that lead to each heap address");
  const Argument writers =
      command.option("--writers", arguments.writers, "List the code that writes there")
          .shown_as("ADDRESS");
  command.flag("--page-protection", arguments.page_protection, "Do so without debug registers")
      .needs(writers);
  command.flag("--json", arguments.json, "Print one JSON object for each address");
  add_runtime_options(command, arguments.options);
}

}  // namespace lockstep::cli
