#include <algorithm>
#include <set>
#include <utility>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "replay/batch.h"
#include "report/html/replay_page.h"
#include "report/junit.h"
#include "report/replay_report.h"

namespace lockstep::cli {
namespace {

// Further divergences get a line each.
constexpr std::size_t kDivergencesInFull = 20;

struct ReplayArguments {
  std::vector<std::string> paths;
  std::string runtime;
  RuntimeOptions runtime_options;
  MaskArguments mask;
  bool allow_unhashed = false;
  bool keep_going = false;
  std::string baseline;
  std::string write_baseline;
  bool json = false;
  bool full = false;
  std::string junit;
  std::string html;
  std::string oracle;
  unsigned threads = 0;
};

std::string reproduction(const ReplayArguments& arguments, const FieldMask& mask,
                         const ReplayResult& result) {
  return replay_command_line(result.trace, result.runtime, arguments.runtime_options.media, mask) +
         (arguments.keep_going ? " --keep-going" : "");
}

void print_replay(const ReplayArguments& arguments, const ReplayResult& result,
                  const std::string& reproduce, bool is_alone, bool is_brief) {
  warn_of(result, result.trace + ": ", arguments.json);
  if (!result.error.ok()) {
    const bool names_trace = message_of(result.error).starts_with(result.trace);
    report_error(names_trace ? result.error : at_place(result.trace, result.error));
  }
  if (arguments.json) {
    print_line(
        replay_json(result, {arguments.full, explain_command_line(reproduce, arguments.oracle)}));
  } else if (is_brief) {
    print(replay_line(result));
  } else if (result.error.ok() || !is_alone) {
    print(replay_text(result, reproduce, arguments.oracle));
  }
}

absl::StatusOr<ReplayBatch> batch_of(const ReplayArguments& arguments) {
  ReplayBatch batch{.runtime_options = arguments.runtime_options,
                    .options = {.allow_unhashed = arguments.allow_unhashed,
                                .keep_going = arguments.keep_going || !arguments.baseline.empty() ||
                                              !arguments.write_baseline.empty(),
                                .tries_shifted_input = true},
                    .threads = arguments.threads};
  LOCKSTEP_ASSIGN(batch.options.mask, arguments.mask.mask());
  // A baseline's names must not move with the content of a list.
  if (!arguments.baseline.empty() || !arguments.write_baseline.empty()) {
    batch.options.mask.by_position = batch.options.mask.keys.empty();
    batch.options.tries_shifted_input = false;
  }
  if (!arguments.baseline.empty()) {
    LOCKSTEP_ASSIGN(batch.baseline, ReplayBaseline::load(arguments.baseline));
  }
  if (!arguments.runtime.empty()) {
    LOCKSTEP_ASSIGN(batch.runtime, Runtime::open(arguments.runtime, arguments.runtime_options));
  }
  return batch;
}

absl::Status write_replay_outputs(const ReplayArguments& arguments,
                                  std::span<const ReplayResult> results,
                                  std::span<const std::string> command_lines,
                                  std::span<const ReplayPagePart> page) {
  if (results.size() > 1 && !arguments.json) {
    if (std::cmp_greater(std::ranges::count(results, Verdict::diverged, &ReplayResult::verdict),
                         kDivergencesInFull)) {
      print_line("the field that diverges first:");
      for (const std::string& line : divergence_groups(results)) print_line("  " + line);
    }
    print_line(replay_summary(results));
  }
  if (!arguments.junit.empty()) {
    LOCKSTEP_TRY(write_file(arguments.junit, junit_xml(results, command_lines)));
  }
  if (!arguments.html.empty()) {
    LOCKSTEP_TRY(write_replay_page(arguments.html, results, page, command_lines));
  }
  if (!arguments.write_baseline.empty()) {
    LOCKSTEP_TRY(ReplayBaseline::save(arguments.write_baseline, results));
    note("wrote the baseline " + arguments.write_baseline);
  }
  return absl::OkStatus();
}

absl::StatusOr<ExitCode> replay_all(const ReplayArguments& arguments, bool& has_begun) {
  LOCKSTEP_ASSIGN(const std::vector<std::string> traces, find_traces(arguments.paths));
  LOCKSTEP_ASSIGN(ReplayBatch batch, batch_of(arguments));
  std::optional<Runtime> oracle;
  if (!arguments.oracle.empty()) {
    RuntimeOptions usual_media = arguments.runtime_options;
    usual_media.media.clear();
    LOCKSTEP_ASSIGN(oracle, Runtime::open(arguments.oracle, usual_media));
  }
  has_begun = true;
  std::vector<ReplayPagePart> page(arguments.html.empty() ? 0 : traces.size());
  if (!page.empty()) {
    batch.options_for = [&](std::size_t index) { return page[index].watching(batch.options); };
    batch.on_replayed = [&](std::size_t index) {
      if (oracle) page[index].take_screenshot(traces[index], *oracle);
      page[index].finish();
    };
  }
  std::vector<std::string> command_lines;
  std::set<std::string> built_in;
  std::size_t diverged = 0;
  batch.on_result = [&](const ReplayResult& result) {
    if (!batch.runtime && !result.runtime.empty() && built_in.insert(result.runtime).second) {
      note("replaying on the built-in model " + result.runtime);
    }
    const bool is_late = result.verdict == Verdict::diverged && !result.matches_baseline &&
                         ++diverged > kDivergencesInFull;
    if (is_late && !page.empty()) page[command_lines.size()].drop_steps();
    command_lines.push_back(reproduction(arguments, batch.options.mask, result));
    print_replay(arguments, result, command_lines.back(), traces.size() == 1,
                 is_late && !arguments.full);
  };
  const std::vector<ReplayResult> results = batch.run(traces);
  LOCKSTEP_TRY(write_replay_outputs(arguments, results, command_lines, page));
  return verdict_of(results).exit_code();
}

// An earlier run's green report must not outlive a run that could not begin.
absl::StatusOr<ExitCode> run_replay(const ReplayArguments& arguments) {
  bool has_begun = false;
  absl::StatusOr<ExitCode> code = replay_all(arguments, has_begun);
  if (has_begun) return code;
  const ReplayResult failure{.trace = join(arguments.paths, " "), .error = code.status()};
  if (arguments.json) print_line(replay_json(failure));
  if (!arguments.junit.empty()) {
    const std::string no_command_line;
    write_file(arguments.junit, junit_xml({&failure, 1}, {&no_command_line, 1})).IgnoreError();
  }
  return code;
}

}  // namespace

void add_replay(Command& root) {
  Command command =
      root.subcommand("replay", "Play traces on a runtime and name the first divergence",
                      "lockstep replay traces/ --junit replay.xml\n"
                      "lockstep replay run.jsonl --runtime build/game.so --ignore /score");
  ReplayArguments& arguments = command.runs(run_replay);
  command.option("TRACE_OR_DIR", arguments.paths, "Traces, folders of them, or - for stdin")
      .required();
  command.option("--runtime", arguments.runtime,
                 "What to play them on (default: the trace's game)");
  arguments.mask.add_to(command);
  command.flag("--allow-unhashed", arguments.allow_unhashed,
               "Accept a last step that has no state");
  command.flag("--keep-going", arguments.keep_going, "List the first divergence of each field");
  command.option("--baseline", arguments.baseline, "Fail only on new or earlier divergences")
      .shown_as("FILE");
  command.report("--write-baseline", arguments.write_baseline, "Write today's divergences as one");
  command.flag("--json", arguments.json, "Print one JSON object a trace");
  command.flag("--full", arguments.full, "Do not summarise long reports");
  command.report("--junit", arguments.junit, "Write a JUnit XML report");
  const Argument html = command.report("--html", arguments.html, "Write a self-contained page");
  command.option("--oracle", arguments.oracle, "An emulator for the page's screenshot")
      .shown_as("RUNTIME")
      .needs(html);
  command
      .option("--threads", arguments.threads,
              "Threads, for many traces or one long one (default: all)")
      .between(1, 1024);
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
