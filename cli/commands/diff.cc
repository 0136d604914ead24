#include "replay/log/diff.h"

#include "base/cat.h"
#include "base/os/file.h"
#include "cli/log_arguments.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "report/html/replay_page.h"
#include "report/junit.h"
#include "report/replay_report.h"

namespace lockstep::cli {
namespace {

struct DiffArguments {
  std::string expected;
  std::string actual;
  MaskArguments mask;
  logs::DiffOptions options;
  bool json = false;
  bool full = false;
  std::string junit;
  std::string html;
};

absl::StatusOr<ExitCode> run_diff(const DiffArguments& arguments) {
  logs::DiffOptions options = arguments.options;
  LOCKSTEP_ASSIGN(options.replay.mask, arguments.mask.mask());
  ReplayPagePart page;
  if (!arguments.html.empty()) {
    options.replay = page.watching(options.replay);
    options.observer = [&](const Request& request, const Reply& expected, const Reply& actual,
                           bool is_first) {
      const bool is_step = request.op == Request::Op::step;
      page.add_step(is_step ? request.sequence : 0, is_step ? &request.command : nullptr, expected,
                    actual, is_first);
    };
  }
  ReplayResult result = logs::diff(arguments.expected, arguments.actual, options);
  page.finish();
  warn_of(result, "", arguments.json);
  if (!result.error.ok()) report_error(result.error);
  if (arguments.json) print_line(replay_json(result, {.is_full = arguments.full}));
  result.trace = cat(arguments.expected, " against ", arguments.actual);
  if (!arguments.json && result.error.ok()) print(replay_text(result, ""));
  const std::string no_command_line;
  if (!arguments.junit.empty()) {
    LOCKSTEP_TRY(write_file(arguments.junit, junit_xml({&result, 1}, {&no_command_line, 1})));
  }
  if (!arguments.html.empty()) {
    LOCKSTEP_TRY(write_replay_page(arguments.html, {&result, 1}, {&page, 1}, {&no_command_line, 1},
                                   {"Diff", arguments.expected, arguments.actual}));
  }
  return result.exit_code();
}

}  // namespace

void add_diff(Command& root) {
  Command command =
      root.subcommand("diff", "Compare two traces, or two CSV, TSV or JSON Lines logs",
                      "lockstep diff original.csv port.csv --ignore /time\n"
                      "lockstep diff before.jsonl after.jsonl --html diff.html");
  DiffArguments& arguments = command.runs(run_diff);
  command.option("A", arguments.expected, "The expected side").required();
  command.option("B", arguments.actual, "The actual side").required();
  arguments.mask.add_to(command);
  command.option("--frame-offset", arguments.options.frame_offset,
                 "Compare row N of A with row N + this of B");
  add_log_options(command, arguments.options.logs);
  command.flag("--allow-unhashed", arguments.options.replay.allow_unhashed,
               "Accept a last step that has no state");
  command.flag("--keep-going", arguments.options.replay.keep_going,
               "List the first divergence of each field");
  command.flag("--json", arguments.json, "Print one JSON object");
  command.flag("--full", arguments.full, "Do not summarise long reports");
  command.report("--junit", arguments.junit, "Write a JUnit XML report");
  command.report("--html", arguments.html, "Write a self-contained page");
}

}  // namespace lockstep::cli
