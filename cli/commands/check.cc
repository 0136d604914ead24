#include "verify/check/check.h"

#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "cli/scenario_arguments.h"
#include "oracle/protocol/command_file.h"
#include "report/check_report.h"
#include "report/progress_line.h"

namespace lockstep::cli {
namespace {

struct CheckArguments {
  std::string runtime;
  RuntimeOptions runtime_options;
  ScenarioArguments scenarios;
  CheckOptions options;
  std::string alphabet;
  bool json = false;
};

absl::StatusOr<ExitCode> run_check(const CheckArguments& arguments) {
  CheckOptions options = arguments.options;
  if (!arguments.alphabet.empty()) {
    LOCKSTEP_ASSIGN(options.alphabet, read_commands(arguments.alphabet));
  }
  LOCKSTEP_ASSIGN(const Runtime runtime,
                  Runtime::open(arguments.runtime, arguments.runtime_options));
  ProgressLine progress;
  options.progress = [&](const std::string& text) { progress.show(text); };
  LOCKSTEP_ASSIGN(const CheckReport report,
                  check_runtime(runtime, arguments.runtime_options, options));
  progress.erase();
  print(arguments.json ? check_json(report) + "\n" : check_text(report));
  return report.exit_code();
}

}  // namespace

void add_check(Command& root) {
  Command command =
      root.subcommand("check", "Test that a runtime is deterministic and its restore is sound",
                      "lockstep check hanoi --scenario 4x6\n"
                      "lockstep check 'exec:python3 game.py' --alphabet commands.jsonl --json");
  CheckArguments& arguments = command.runs(run_check);
  add_runtime_argument(command, "RUNTIME", arguments.runtime);
  arguments.scenarios = {.runtimes = {&arguments.runtime}, .json = &arguments.json};
  arguments.scenarios.add_to(command, arguments.options.start, arguments.runtime_options);
  command.option("--steps", arguments.options.steps, "Random commands that the checks build on")
      .between(1, 1'000'000);
  command.option("--alphabet", arguments.alphabet, "Commands to choose from, one a line")
      .shown_as("FILE");
  command.flag("--thorough", arguments.options.thorough,
               "Try the save of every step in a fresh process");
  command.flag("--json", arguments.json, "Print the report as one JSON object");
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
