#include "verify/compare/compare.h"

#include <chrono>

#include "base/cat.h"
#include "base/os/call_guard.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "cli/scenario_arguments.h"
#include "oracle/protocol/command_file.h"
#include "replay/trace/trace_reader.h"
#include "report/compare_report.h"
#include "report/progress_line.h"
#include "report/replay_report.h"

namespace lockstep::cli {
namespace {

struct CompareArguments {
  std::string model;
  std::string oracle;
  RuntimeOptions runtime_options;
  ScenarioArguments scenarios;
  MaskArguments mask;
  CompareOptions options{.workers = 0};
  std::string from;
  std::string alphabet;
  bool no_shrink = false;
  bool no_restore = false;
  bool no_alternatives = false;
  bool json = false;
  std::string output;
  std::string html;
};

absl::StatusOr<CompareOptions> compare_options(const CompareArguments& arguments) {
  CompareOptions options = arguments.options;
  LOCKSTEP_ASSIGN(options.mask, arguments.mask.mask());
  if (arguments.no_shrink) options.shrink_time = {};
  options.restore = !arguments.no_restore;
  options.alternatives = !arguments.no_alternatives;
  options.search_seed = options.start.seed;
  if (!arguments.alphabet.empty()) {
    LOCKSTEP_ASSIGN(options.alphabet, read_commands(arguments.alphabet));
  }
  if (!arguments.from.empty()) {
    if (!options.start.scenario.empty()) {
      return bad_input("--from takes the scenario from the trace; leave out --scenario");
    }
    LOCKSTEP_ASSIGN(Playthrough played, read_playthrough(arguments.from));
    options.start = played.start;
    options.opening = std::move(played.commands);
  }
  return options;
}

void print_comparison(const CompareArguments& arguments, const FieldMask& mask,
                      const CompareResult& result) {
  warn_of(result.replay, "", arguments.json);
  if (arguments.json) return print_line(compare_json(result));
  if (!result.replay.error.ok()) return;
  const std::string reproduce = replay_command_line(result.replay.trace, arguments.model,
                                                    arguments.runtime_options.media, mask);
  print(compare_text(result, result.replay.trace.empty() ? "" : reproduce));
  if (result.shrunk && arguments.output.empty()) note("-o TRACE keeps this as a regression trace");
}

absl::StatusOr<ExitCode> run_compare(const CompareArguments& arguments) {
  if (arguments.output == "-" || is_folder(arguments.output)) {
    return bad_input(cat("-o needs the name of a file, not ", arguments.output));
  }
  // Better now than after a night's search.
  if (!arguments.output.empty()) LOCKSTEP_TRY(AtomicFile::create(arguments.output).status());
  LOCKSTEP_ASSIGN(CompareOptions options, compare_options(arguments));
  ProgressLine progress;
  options.progress = [&](const std::string& text) { progress.show(text); };
  LOCKSTEP_ASSIGN(const Runtime model, Runtime::open(arguments.model, arguments.runtime_options));
  LOCKSTEP_ASSIGN(const Runtime oracle, Runtime::open(arguments.oracle, arguments.runtime_options));
  LOCKSTEP_ASSIGN(const TemporaryFolder scratch, TemporaryFolder::create());
  const std::string trace =
      arguments.output.empty() ? path_in(scratch.path(), "shrunk.jsonl") : arguments.output;

  catch_interrupts();
  if (options.max_time) hurry_guarded_calls_after(*options.max_time);
  CompareResult result = compare_runtimes(model, oracle, options, trace);
  progress.erase();
  const bool has_trace = result.shrunk && result.shrunk->confirmed;
  if (has_trace) result.replay.trace = arguments.output;
  print_comparison(arguments, options.mask, result);
  LOCKSTEP_TRY(result.replay.error);
  if (!arguments.html.empty()) {
    LOCKSTEP_TRY(write_compare_page(arguments.html, result.replay, has_trace ? trace : "", model,
                                    oracle, options.mask, compare_sections(result)));
  }
  return result.replay.exit_code();
}

void add_compare_scenarios(Command& command, CompareArguments& arguments) {
  CompareOptions& options = arguments.options;
  arguments.scenarios = {
      .runtimes = {&arguments.model, &arguments.oracle},
      .outputs = {{&arguments.output, OutputKind::trace}, {&arguments.html, OutputKind::report}},
      .json = &arguments.json};
  arguments.scenarios.plan = [&options](ScenarioBatch& batch) {
    batch.time = options.max_time.value_or(batch.time);
    return absl::OkStatus();
  };
  arguments.scenarios.take_share = [&options](const ScenarioPart& part) {
    if (options.max_time) options.max_time = part.time;
    if (options.workers == 0 && part.jobs > 1) options.workers = std::min(processors_of(part), 8U);
  };
  arguments.scenarios.add_to(command, options.start, arguments.runtime_options);
}

void add_compare_budgets(Command& command, CompareOptions& options) {
  command.option("--steps", options.steps, "Steps to compare (default: 10000, unless --max-time)")
      .between(1, INT64_MAX);
  const auto take_time = [&options](const std::string& text) -> absl::Status {
    LOCKSTEP_ASSIGN(options.max_time, parse_duration(text));
    return absl::OkStatus();
  };
  command.custom("--max-time", take_time, "Stop after this long, such as 90s or 8h")
      .shown_as("TIME");
  const auto take_shrink_time = [&options](const std::string& text) -> absl::Status {
    LOCKSTEP_ASSIGN(options.shrink_time, parse_duration(text));
    options.shrinks_past_max_time = true;
    return absl::OkStatus();
  };
  command.custom("--shrink-time", take_shrink_time, "Shrink for this long, even past --max-time")
      .shown_as("TIME");
  command.option("--explore", options.explore, "Steps on the model alone for each one compared")
      .between(0, 1'000'000);
  command.option("--workers", options.workers, "Pairs of runtimes (default: one a processor, to 8)")
      .between(1, 256);
}

}  // namespace

void add_compare(Command& root) {
  Command command = root.subcommand(
      "compare", "Search for a divergence between two runtimes, and shrink it",
      "lockstep compare efp libretro:games/efp/nestopia.json --max-time 1m -o found.jsonl\n"
      "lockstep compare build/game.so 'exec:python3 original.py' --ignore /score");
  CompareArguments& arguments = command.runs(run_compare);
  add_runtime_argument(command, "MODEL", arguments.model);
  add_runtime_argument(command, "ORACLE", arguments.oracle);
  add_compare_scenarios(command, arguments);
  command.option("--from", arguments.from, "Search on from the end of this trace")
      .shown_as("TRACE");
  command.option("--alphabet", arguments.alphabet, "Candidate commands, in place of `legal`")
      .shown_as("FILE");
  add_compare_budgets(command, arguments.options);
  command.flag("--unguided", arguments.options.unguided, "Plain random play");
  command.flag("--no-shrink", arguments.no_shrink, "Report a divergence as it was found");
  command.flag("--no-restore", arguments.no_restore, "Never save or restore; reset and replay");
  command.flag("--no-alternatives", arguments.no_alternatives,
               "Diverge even where the model lists the oracle's outcome as possible");
  arguments.mask.add_to(command);
  command.option("-o,--output", arguments.output, "Write a divergence here, as a trace")
      .shown_as("TRACE");
  command.flag("--json", arguments.json, "Print one JSON object");
  command.report("--html", arguments.html, "Write a self-contained page");
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
