#include "traverse/traverse.h"

#include <csignal>
#include <cstdio>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "oracle/protocol/command_file.h"
#include "report/progress_line.h"
#include "report/traversal_json.h"
#include "report/traversal_text.h"
#include "traverse/cluster/cluster.h"
#include "traverse/findings_baseline.h"
#include "traverse/witness_files.h"

namespace lockstep::cli {
namespace {

struct TraverseArguments {
  std::string runtime;
  RuntimeOptions runtime_options;
  TraversalOptions options;
  bool no_softlocks = false;
  std::string alphabet;
  std::string witnesses;
  std::string html;
  std::string baseline;
  bool update_baseline = false;
  std::chrono::milliseconds progress_every = std::chrono::seconds(30);
  bool json = false;
};

// One rank's part in the command. Only the leading rank prints or writes.
class TraverseRun {
 public:
  TraverseRun(const TraverseArguments& arguments, Cluster& cluster)
      : arguments_(arguments),
        cluster_(cluster),
        options_(arguments.options),
        progress_(arguments.progress_every) {
    options_.cluster = &cluster;
    options_.softlocks = !arguments.no_softlocks;
    options_.witnesses = !arguments.witnesses.empty() || !arguments.html.empty();
    options_.interrupted = was_interrupted;
    if (!cluster.leads()) return;
    options_.on_progress = [this](const TraversalProgress& now) {
      progress_.show(progress_text(now));
    };
    options_.on_report = [this](TraversalReport& report) { return present(report); };
    options_.on_note = [this](const std::string& text) {
      progress_.erase();
      note(text);
    };
  }

  absl::StatusOr<ExitCode> run() {
    LOCKSTEP_TRY(cluster_.agree(open_inputs()));
    LOCKSTEP_ASSIGN(const Traversal traversal, traverse(*runtime_, options_));
    if (cluster_.leads()) LOCKSTEP_TRY(finish(traversal));
    return traversal.exit_code();
  }

 private:
  absl::Status open_inputs() {
    LOCKSTEP_ASSIGN(runtime_, Runtime::open(arguments_.runtime, arguments_.runtime_options));
    if (!arguments_.alphabet.empty()) {
      LOCKSTEP_ASSIGN(options_.alphabet, read_commands(arguments_.alphabet));
    }
    if (!arguments_.baseline.empty() &&
        (!arguments_.update_baseline || path_exists(arguments_.baseline))) {
      LOCKSTEP_ASSIGN(baseline_, FindingsBaseline::load(arguments_.baseline));
    }
    // Better to fail now than after a night's search.
    if (!arguments_.witnesses.empty()) LOCKSTEP_TRY(create_folders(arguments_.witnesses));
    return arguments_.html.empty() ? absl::OkStatus()
                                   : AtomicFile::create(arguments_.html).status();
  }

  absl::Status present(TraversalReport& report) {
    progress_.erase();
    if (arguments_.update_baseline) baseline_.update(report);
    baseline_.apply(report);
    absl::Status written = arguments_.witnesses.empty()
                               ? absl::OkStatus()
                               : write_witnesses(*runtime_, arguments_.witnesses, report);
    print(arguments_.json ? traversal_json(report) + "\n" : traversal_text(report));
    std::fflush(stdout);
    for (const std::string& name : baseline_.gone_from(report)) {
      note(cat("the baseline lists a finding that is gone: ", name));
    }
    return written;
  }

  absl::Status finish(const Traversal& traversal) {
    if (options_.campaign) (arguments_.json ? note : print_line)(campaign_text(traversal));
    if (!arguments_.witnesses.empty() && !traversal.campaign.empty()) {
      const TraversalReport& first = traversal.reports.front();
      LOCKSTEP_TRY(write_witness(*runtime_, {first.scenario, first.seed}, traversal.campaign,
                                 path_in(arguments_.witnesses, std::string(kCampaignTraceName))));
    }
    if (!arguments_.witnesses.empty()) {
      const std::vector<std::string> others = other_traces_in(arguments_.witnesses, traversal);
      if (!others.empty()) note("not from this run: " + excerpt(join(others, ", "), 500));
    }
    if (arguments_.update_baseline) LOCKSTEP_TRY(write_file(arguments_.baseline, baseline_.text()));
    if (arguments_.html.empty()) return absl::OkStatus();
    std::vector<TraversalPagePart> parts;
    parts.reserve(traversal.reports.size());
    for (const TraversalReport& report : traversal.reports) {
      parts.push_back(traversal_page_part(report));
    }
    return write_traversal_page(arguments_.html, *runtime_, parts);
  }

  const TraverseArguments& arguments_;
  Cluster& cluster_;
  TraversalOptions options_;
  ProgressLine progress_;
  std::optional<Runtime> runtime_;
  FindingsBaseline baseline_;
};

absl::StatusOr<ExitCode> run_traverse(const TraverseArguments& arguments) {
  LOCKSTEP_ASSIGN(const std::unique_ptr<Cluster> cluster, Cluster::join());
  catch_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then reads as a full disk.
  const absl::StatusOr<ExitCode> code = TraverseRun(arguments, *cluster).run();
  // A launcher ends all ranks when one fails, so the others pass and leave the verdict to the
  // first.
  if (!cluster->leads()) return ExitCode::passed;
  return code.ok() ? *code : report_error(code.status());
}

void add_search_options(Command& command, TraverseArguments& arguments) {
  TraversalOptions& options = arguments.options;
  const Argument campaign = command.flag("--campaign", options.campaign,
                                         "Search stage by stage, each from the last one's win");
  command.option("--stages", options.stages, "Only the first N stages").needs(campaign);
  command.flag("--coarse", options.coarse,
               "Look for witnesses with the game's coarser key; never complete");
  command.flag("--no-softlocks", arguments.no_softlocks, "Skip the softlock analysis");
  command.option("--alphabet", arguments.alphabet, "Commands to try on an external runtime")
      .shown_as("FILE");
  command
      .option("--threads", options.threads, "Default: every processor; 1 for an external runtime")
      .between(1, 1024);
  command.option("--max-states", options.max_states, "Stop at the level that reaches N states");
  command.option("--max-depth", options.max_depth, "Stop at depth N");
  command.option("--max-time", options.max_time, "Stop after this long, such as 90, 10m or 8h")
      .shown_as("T");
}

void add_endurance_options(Command& command, TraverseArguments& arguments) {
  TraversalOptions& options = arguments.options;
  const auto take_memory = [&options](const std::string& text) -> absl::Status {
    LOCKSTEP_ASSIGN(const std::uint64_t bytes, parse_size(text));
    options.memory_bytes = std::max<std::uint64_t>(bytes, 1);
    return absl::OkStatus();
  };
  command
      .custom("--memory", take_memory,
              "Cap on resident memory, such as 512M; the rest goes to disk")
      .shown_as("SIZE");
  const Argument work_dir = command
                                .option("--work-dir", options.work_dir,
                                        "For checkpoints and scratch; the same command resumes")
                                .shown_as("DIR");
  command.option("--checkpoint-every", options.checkpoint_every, "Default 5m")
      .shown_as("T")
      .needs(work_dir);
  command.option("--max-restarts", options.max_restarts,
                 "Of an external runtime that fails (default 10)");
  command
      .option("--progress-every", arguments.progress_every,
              "Between log lines, without a terminal (default 30s)")
      .shown_as("T");
}

void add_result_options(Command& command, TraverseArguments& arguments) {
  command.option("--witnesses", arguments.witnesses, "Write a trace for each finding here")
      .shown_as("DIR");
  command.report("--html", arguments.html, "Write a page that plays the witnesses");
  const Argument baseline =
      command
          .option("--baseline", arguments.baseline, "Reviewed findings, which do not fail the run")
          .shown_as("FILE");
  command
      .flag("--update-baseline", arguments.update_baseline,
            "Write this run's findings into the baseline")
      .needs(baseline);
  command.flag("--json", arguments.json, "One JSON object for each scenario or stage");
}

}  // namespace

void add_traverse(Command& root) {
  Command command = root.subcommand(
      "traverse", "Explore all that a player can reach: wins, dead content and softlocks",
      "lockstep traverse tactics --scenario map01-north-east --witnesses found\n"
      "lockstep traverse pegs --scenario english --memory 512M --work-dir work");
  TraverseArguments& arguments = command.runs(run_traverse);
  add_runtime_argument(command, "RUNTIME", arguments.runtime);
  add_start_options(command, arguments.options.start);
  add_search_options(command, arguments);
  add_endurance_options(command, arguments);
  add_result_options(command, arguments);
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
