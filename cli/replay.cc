
#include <mutex>
#include <set>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/workers.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "replay/baseline.h"
#include "report/html/replay_page.h"
#include "report/junit.h"
#include "report/replay_report.h"

namespace lockstep::cli {
namespace {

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
  std::string junit;
  std::string html;
  std::string oracle;
  unsigned threads = 0;
};

std::string replay_command_line(const ReplayArguments& arguments, const ReplayResult& result) {
  const std::string& media = arguments.runtime_options.media;
  return cat("lockstep replay ", shell_quoted(result.trace), " --runtime ",
             shell_quoted(result.runtime), media.empty() ? "" : " --media " + shell_quoted(media),
             arguments.mask.spelled(), arguments.keep_going ? " --keep-going" : "");
}

// Prints results in the order of the traces, each as soon as those before it are done.
class ResultPrinter {
 public:
  ResultPrinter(const ReplayArguments& arguments, std::size_t count)
      : arguments_(arguments), results_(count), command_lines_(count), is_done_(count) {}

  void add(std::size_t index, ReplayResult result) {
    const std::lock_guard lock(mutex_);
    command_lines_[index] = replay_command_line(arguments_, result);
    results_[index] = std::move(result);
    is_done_[index] = true;
    for (; printed_ < is_done_.size() && is_done_[printed_]; ++printed_) print_result(printed_);
  }

  [[nodiscard]] const std::vector<ReplayResult>& results() const { return results_; }
  [[nodiscard]] const std::vector<std::string>& command_lines() const { return command_lines_; }

 private:
  void print_result(std::size_t index) {
    const ReplayResult& result = results_[index];
    if (arguments_.runtime.empty() && !result.runtime.empty() &&
        chosen_.insert(result.runtime).second) {
      note("replaying on the built-in model " + result.runtime);
    }
    for (const std::string& warning : result.warnings) {
      note(cat("warning: ", result.trace, ": ", printable(warning)));
    }
    if (!result.error.ok()) {
      const bool names_trace = message_of(result.error).starts_with(result.trace);
      report_error(names_trace ? result.error : at_place(result.trace, result.error));
    }
    if (arguments_.json) {
      print_line(replay_json(result));
    } else if (result.error.ok() || results_.size() > 1) {
      print(replay_text(result, command_lines_[index]));
    }
  }

  const ReplayArguments& arguments_;
  std::mutex mutex_;
  std::vector<ReplayResult> results_;
  std::vector<std::string> command_lines_;
  std::vector<bool> is_done_;
  std::size_t printed_ = 0;
  std::set<std::string> chosen_;
};

unsigned replay_threads(const ReplayArguments& arguments) {
  if (arguments.threads != 0) return arguments.threads;
  // A script inside an emulator serves one connection at a time.
  return arguments.runtime.starts_with("tcp:") ? 1 : available_processors();
}

absl::Status write_replay_outputs(const ReplayArguments& arguments, const ResultPrinter& printer,
                                  std::span<const ReplayPagePart> page) {
  const std::vector<ReplayResult>& results = printer.results();
  if (results.size() > 1 && !arguments.json) print_line(replay_summary(results));
  if (!arguments.junit.empty()) {
    LOCKSTEP_TRY(write_file(arguments.junit, junit_xml(results, printer.command_lines())));
  }
  if (!arguments.html.empty()) {
    LOCKSTEP_TRY(write_replay_page(arguments.html, results, page, printer.command_lines()));
  }
  if (!arguments.write_baseline.empty()) {
    LOCKSTEP_TRY(ReplayBaseline::save(arguments.write_baseline, results));
    note("wrote the baseline " + arguments.write_baseline);
  }
  return absl::OkStatus();
}

absl::StatusOr<ExitCode> replay_all(const ReplayArguments& arguments, bool& has_begun) {
  LOCKSTEP_ASSIGN(const std::vector<std::string> traces, find_traces(arguments.paths));
  ReplayOptions options{.allow_unhashed = arguments.allow_unhashed,
                        .keep_going = arguments.keep_going || !arguments.baseline.empty() ||
                                      !arguments.write_baseline.empty()};
  LOCKSTEP_ASSIGN(options.mask, arguments.mask.mask());
  std::optional<ReplayBaseline> baseline;
  if (!arguments.baseline.empty()) {
    LOCKSTEP_ASSIGN(baseline, ReplayBaseline::load(arguments.baseline));
  }
  std::optional<Runtime> runtime;
  if (!arguments.runtime.empty()) {
    LOCKSTEP_ASSIGN(runtime, Runtime::open(arguments.runtime, arguments.runtime_options));
  }
  std::optional<Runtime> oracle;
  if (!arguments.oracle.empty()) {
    RuntimeOptions usual_media = arguments.runtime_options;
    usual_media.media.clear();
    LOCKSTEP_ASSIGN(oracle, Runtime::open(arguments.oracle, usual_media));
  }
  has_begun = true;
  ResultPrinter printer(arguments, traces.size());
  std::vector<ReplayPagePart> page(arguments.html.empty() ? 0 : traces.size());
  for_each_in_parallel(traces.size(), replay_threads(arguments), [&](std::size_t index) {
    const std::string& trace = traces[index];
    const ReplayOptions own = page.empty() ? options : page[index].watching(options);
    ReplayResult result = runtime ? replay(trace, *runtime, own)
                                  : replay_on_built_in(trace, arguments.runtime_options, own);
    if (baseline) baseline->judge(result);
    if (oracle) page[index].take_screenshot(trace, *oracle);
    if (!page.empty()) page[index].finish();
    printer.add(index, std::move(result));
  });
  LOCKSTEP_TRY(write_replay_outputs(arguments, printer, page));
  ExitCode code = ExitCode::passed;
  for (const ReplayResult& result : printer.results()) code = worse(code, result.exit_code());
  return code;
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
  add_report_option(command, "--write-baseline", arguments.write_baseline,
                    "Write today's divergences as one");
  command.flag("--json", arguments.json, "Print one JSON object a trace");
  add_report_option(command, "--junit", arguments.junit, "Write a JUnit XML report");
  const Argument html =
      add_report_option(command, "--html", arguments.html, "Write a self-contained page");
  command.option("--oracle", arguments.oracle, "An emulator for the page's screenshot")
      .shown_as("RUNTIME")
      .needs(html);
  command.option("--threads", arguments.threads, "Traces at a time (default: one a processor)")
      .between(1, 1024);
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
