#include "verify/explain/explain.h"

#include "base/cat.h"
#include "base/os/interrupt.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "report/explain_report.h"
#include "report/html/replay_page.h"
#include "report/replay_report.h"
#include "verify/explain/model_host.h"

namespace lockstep::cli {
namespace {

struct ExplainArguments {
  std::string trace;
  std::string runtime;
  std::string oracle;
  std::string oracle_media;
  MaskArguments mask;
  explain::Options options;
  bool json = false;
  std::string html;
};

absl::StatusOr<explain::Explanation> explain_trace(const ExplainArguments& arguments,
                                                   ReplayPagePart& page) {
  explain::Options options = arguments.options;
  LOCKSTEP_ASSIGN(options.replay.mask, arguments.mask.mask());
  options.replay.tries_shifted_input = true;
  if (!arguments.html.empty()) options.replay = page.watching(options.replay);
  options.oracle = options.runtime;
  options.oracle.media = arguments.oracle_media;
  std::optional<Runtime> runtime;
  std::optional<Runtime> oracle;
  if (!arguments.runtime.empty()) {
    LOCKSTEP_ASSIGN(runtime, Runtime::open(arguments.runtime, options.runtime));
  }
  if (!arguments.oracle.empty()) {
    absl::StatusOr<Runtime> opened = Runtime::open(arguments.oracle, options.oracle);
    // An original that is not in its usual place is most likely the one that the runtime has too.
    if (!opened.ok() && options.oracle.media.empty() && !options.runtime.media.empty()) {
      opened = Runtime::open(arguments.oracle, options.oracle = options.runtime);
    }
    LOCKSTEP_ASSIGN(oracle, std::move(opened));
  }
  catch_interrupts();
  return explain::explain(arguments.trace, runtime ? &*runtime : nullptr,
                          oracle ? &*oracle : nullptr, options);
}

absl::StatusOr<ExitCode> run_explain(const ExplainArguments& arguments) {
  ReplayPagePart page;
  const absl::StatusOr<explain::Explanation> found = explain_trace(arguments, page);
  const explain::Explanation explanation =
      found.value_or(explain::Explanation{{.trace = arguments.trace, .error = found.status()}});
  const ReplayResult& result = explanation.replay;
  warn_of(result, "", arguments.json);
  if (!result.error.ok()) report_error(result.error);
  if (arguments.json) {
    JsonWriter json;
    write_replay_members(result, json.begin_object());
    print_line(cat(json.text(), explanation_members(explanation), "}"));
  } else if (result.error.ok()) {
    print(replay_text(result, "") + explanation_text(explanation));
  }
  if (!arguments.html.empty()) {
    page.finish();
    const std::string no_command_line;
    LOCKSTEP_TRY(write_replay_page(arguments.html, {&result, 1}, {&page, 1}, {&no_command_line, 1},
                                   {"Explanation"}, explanation_page_member(explanation)));
  }
  return result.exit_code();
}

absl::StatusOr<ExitCode> run_as_model_host(const explain::ModelHostOptions& options) {
  LOCKSTEP_TRY(explain::run_model_host(options));
  return ExitCode::passed;
}

void add_model_host(Command& root) {
  Command command =
      root.subcommand("model-host", "The child process in which explain traces a model",
                      "lockstep explain run.jsonl");
  command.hide();
  explain::ModelHostOptions& options = command.runs(run_as_model_host);
  command.option("--runtime", options.runtime, "The model").required();
  command.option("--commands", options.commands, "What it plays");
  command.option("--first-marked", options.first_marked, "The first step that is traced");
  add_start_options(command, options.start);
  add_runtime_options(command, options.runtime_options);
}

}  // namespace

void add_explain(Command& root) {
  Command command = root.subcommand(
      "explain", "Find the code that caused a divergence",
      "lockstep explain run.jsonl --runtime native:port.json --oracle native:original.json");
  ExplainArguments& arguments = command.runs(run_explain);
  command.option("TRACE", arguments.trace, "A trace on which the runtime diverges").required();
  command.option("--runtime", arguments.runtime, "What to play it on (default: the trace's game)");
  const Argument oracle =
      command.option("--oracle", arguments.oracle, "What the trace was recorded from")
          .shown_as("RUNTIME");
  command.option("--oracle-media", arguments.oracle_media, "The oracle's copy of the original")
      .shown_as("FILE")
      .needs(oracle);
  arguments.mask.add_to(command);
  command.flag("--allow-unhashed", arguments.options.replay.allow_unhashed,
               "Accept a last step that has no state");
  command.flag("--page-protection", arguments.options.protects_pages,
               "Watch writes without debug registers");
  command.flag("--json", arguments.json, "Print one JSON object");
  command.report("--html", arguments.html, "Write a self-contained page");
  add_runtime_options(command, arguments.options.runtime);
  add_model_host(root);
}

}  // namespace lockstep::cli
