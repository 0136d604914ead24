#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "oracle/protocol/command_file.h"
#include "report/throughput_report.h"

namespace lockstep::cli {
namespace {

struct BenchArguments {
  std::string runtime;
  RuntimeOptions runtime_options;
  ThroughputOptions options;
  std::string alphabet;
  bool json = false;
};

absl::StatusOr<ExitCode> run_bench(const BenchArguments& arguments) {
  ThroughputOptions options = arguments.options;
  if (!options.trace.empty() && !options.start.scenario.empty()) {
    return bad_input("give --scenario or --trace, not both: a trace names its scenario");
  }
  if (!arguments.alphabet.empty()) {
    LOCKSTEP_ASSIGN(options.alphabet, read_commands(arguments.alphabet));
  }
  LOCKSTEP_ASSIGN(const Runtime runtime,
                  Runtime::open(arguments.runtime, arguments.runtime_options));
  LOCKSTEP_ASSIGN(const Throughput rates, measure_throughput(runtime, options));
  print((arguments.json ? throughput_json : throughput_text)(arguments.runtime, rates));
  return ExitCode::passed;
}

}  // namespace

void add_bench(Command& root) {
  Command command =
      root.subcommand("bench", "Measure a runtime's steps, hashes and states a second",
                      "lockstep bench hanoi --scenario 4x12\n"
                      "lockstep bench build/game.so --trace traces/level1.jsonl");
  BenchArguments& arguments = command.runs(run_bench);
  add_runtime_argument(command, "RUNTIME", arguments.runtime);
  add_start_options(command, arguments.options.start);
  command
      .option("--trace", arguments.options.trace,
              "Play this, not random commands, and time its replay")
      .shown_as("TRACE");
  command.option("--alphabet", arguments.alphabet, "Candidate commands, in place of `legal`")
      .shown_as("FILE");
  command.option("--time", arguments.options.time_each, "For each measurement (default 1 s)");
  command.option("--threads", arguments.options.threads, "For the traversal").between(1, 1024);
  command.flag("--json", arguments.json, "Print one JSON object");
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
