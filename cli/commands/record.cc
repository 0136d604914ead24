#include "base/cat.h"
#include "base/config.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/run_control.h"
#include "base/text.h"
#include "cli/log_arguments.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "cli/scenario_arguments.h"
#include "oracle/protocol/command_file.h"
#include "replay/drive/described_commands.h"
#include "replay/drive/idle_commands.h"
#include "replay/judge/verdict.h"
#include "replay/recorder.h"
#include "replay/trace/changes.h"

#if LOCKSTEP_WITH_MOVIES
#include "replay/movie/source.h"
#endif

namespace lockstep::cli {
namespace {

struct RecordArguments {
  std::string runtime;
  RuntimeOptions runtime_options;
  ScenarioArguments scenarios;
  Start start;
  std::string commands;
  std::optional<std::uint64_t> random;
  std::string alphabet;
  std::string movie;
  std::int64_t frame_offset = 0;
  std::string log;
  logs::RecordLogOptions log_options;
  std::string output;
  bool until_end = false;
  bool hash_only = false;
  bool values_only = false;
  bool changes_only = false;
};

absl::StatusOr<CommandSource> commands_to_record(const RecordArguments& arguments, Session& session,
                                                 RecordOptions& options, Start& start) {
  if (!arguments.commands.empty()) return commands_in_file(arguments.commands);
  if (arguments.until_end) return idle_until_the_end();
  if (arguments.random) {
    LOCKSTEP_ASSIGN(std::vector<lockstep::Command> alphabet,
                    arguments.alphabet.empty() ? described_commands(session, start)
                                               : read_commands(arguments.alphabet));
    options.keep_refusals = alphabet.empty();
    return random_commands(*arguments.random, arguments.start.seed, std::move(alphabet));
  }
#if LOCKSTEP_WITH_MOVIES
  const MovieRequest request{arguments.movie, arguments.frame_offset, start,
                             folder_of(arguments.output)};
  LOCKSTEP_ASSIGN(MovieCommands movie, movie_commands(request, session, arguments.runtime_options));
  start = movie.start;
  options.source = movie.source_json;
  for (const std::string& text : movie.notes) note(text);
  return std::move(movie.next);
#else
  return bad_input("this Lockstep was built without movies; configure it with -Dmovies=enabled");
#endif
}

absl::StatusOr<ExitCode> record_from_log(const RecordArguments& arguments) {
  std::optional<Runtime> model;
  if (!arguments.runtime.empty()) {
    LOCKSTEP_ASSIGN(model, Runtime::open(arguments.runtime, arguments.runtime_options));
  }
  logs::RecordLogOptions options = arguments.log_options;
  options.start = arguments.start;
  options.hash_only = arguments.hash_only;
  options.values_only = arguments.values_only;
  catch_interrupts();
  LOCKSTEP_ASSIGN(
      const Recording recording,
      logs::record_log(arguments.log, model ? &*model : nullptr, arguments.output, options));
  for (const Caveat& caveat : recording.caveats) note("warning: " + caveat.text);
  note(cat("recorded ", counted(recording.steps, "step"), " of ", arguments.log, " in ",
           arguments.output));
  return judge::Verdict().add_evidence().add_caveats(recording.caveats).exit_code();
}

absl::StatusOr<ExitCode> run_record(const RecordArguments& arguments) {
  if (!arguments.log.empty()) return record_from_log(arguments);
  if (arguments.runtime.empty()) return bad_input("RUNTIME is required, except with --log");
  if (arguments.commands.empty() && !arguments.random && arguments.movie.empty() &&
      !arguments.until_end) {
    return bad_input(
        "say what to play: --commands FILE, --random N, --log FILE, --movie FILE or --until-end");
  }
  LOCKSTEP_ASSIGN(const Runtime runtime,
                  Runtime::open(arguments.runtime, arguments.runtime_options));
  catch_interrupts();
  LOCKSTEP_ASSIGN(Session session, runtime.start());
  RecordOptions options{.hash_only = arguments.hash_only, .values_only = arguments.values_only};
  Start start = arguments.start;
  LOCKSTEP_ASSIGN(const CommandSource next, commands_to_record(arguments, session, options, start));
  LOCKSTEP_ASSIGN(const Recording recording,
                  arguments.changes_only
                      ? record_changes(session, start, next, arguments.output, options)
                      : record(session, start, next, arguments.output, options));
  LOCKSTEP_TRY(session.close());
  judge::Verdict verdict;
  verdict.add_evidence().add_caveats(recording.caveats).add_caveats(runtime.control()->caveats());
  for (const Caveat& caveat : verdict.caveats()) note("warning: " + caveat.text);
  note(cat("recorded ", counted(recording.steps, "step"), " of ", session.start().scenario,
           ", to tick ", with_commas(recording.last_tick), ", in ", arguments.output));
  return verdict.exit_code();
}

}  // namespace

void add_record(Command& root) {
  Command command = root.subcommand("record", "Play commands on a runtime and write the trace",
                                    "lockstep record libretro:games/efp/nestopia.json --scenario "
                                    "power-on --random 2000 -o run.jsonl");
  RecordArguments& arguments = command.runs(run_record);
  add_runtime_argument(command, "RUNTIME", arguments.runtime, false);
  arguments.scenarios = {.runtimes = {&arguments.runtime},
                         .outputs = {{&arguments.output, OutputKind::trace}}};
  arguments.scenarios.add_to(command, arguments.start, arguments.runtime_options);
  const Argument commands =
      command.option("--commands", arguments.commands, R"(Play one {"command","args"} a line)")
          .shown_as("FILE");
  const Argument random =
      command.option("--random", arguments.random, "Play this many random legal commands")
          .between(1, UINT64_MAX)
          .excludes(commands);
  command.option("--alphabet", arguments.alphabet, "Candidates for --random, in place of `legal`")
      .shown_as("FILE")
      .needs(random);
  const Argument movie =
      command.option("--movie", arguments.movie, "Play an emulator's movie or a Doom demo")
          .shown_as("FILE")
          .excludes(commands)
          .excludes(random);
  command.option("--frame-offset", arguments.frame_offset, "Shift the movie by this many frames")
      .needs(movie);
  const Argument log = command
                           .option("--log", arguments.log,
                                   "Take inputs and states from a CSV, TSV or JSON Lines log")
                           .shown_as("FILE")
                           .excludes(commands)
                           .excludes(random)
                           .excludes(movie);
  command
      .flag("--until-end", arguments.until_end,
            "Give no input until the game ends, as when it plays its own recording")
      .excludes(commands)
      .excludes(random)
      .excludes(movie)
      .excludes(log);
  add_record_log_options(command, arguments.log_options, log);
  command
      .option("-o,--output", arguments.output,
              "The trace to write; compressed if it ends in .zst or .gz")
      .shown_as("TRACE")
      .required();
  const Argument hash_only =
      command.flag("--hash-only", arguments.hash_only, "Leave the values out, for large states");
  command
      .flag("--values-only", arguments.values_only, "Leave the hashes out, which do not compress")
      .excludes(hash_only);
  command.flag("--changes-only", arguments.changes_only, "Store only what each step changed")
      .excludes(hash_only)
      .excludes(log);
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
