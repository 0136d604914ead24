#include "traverse/traverse.h"

#include <csignal>
#include <cstdio>

#include "base/os/call_guard.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/runtime_arguments.h"
#include "cli/scenario_arguments.h"
#include "oracle/protocol/command_file.h"
#include "report/caveats.h"
#include "report/progress_line.h"
#include "report/scenario_report.h"
#include "report/traversal/level_table.h"
#include "report/traversal/traversal_files.h"
#include "report/traversal/traversal_json.h"
#include "report/traversal/traversal_text.h"
#include "traverse/cluster/cluster.h"

namespace lockstep::cli {
namespace {

struct TraverseArguments {
  std::string runtime;
  RuntimeOptions runtime_options;
  ScenarioArguments scenarios;
  TraversalOptions options;
  bool no_softlocks = false;
  bool no_compression = false;
  std::string alphabet;
  TraversalPaths paths;
  std::chrono::milliseconds progress_every = std::chrono::seconds(30);
  bool json = false;
  // Where the parts of a batch leave their rows of the table of levels.
  std::optional<TemporaryFolder> own_rows_folder;
  std::string rows_folder;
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
    options_.lists_commands = false;
    options_.compresses = !arguments.no_compression;
    options_.softlocks = !arguments.no_softlocks;
    options_.witnesses = !arguments.paths.witnesses.empty() || !arguments.paths.html.empty();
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
    LOCKSTEP_ASSIGN(Traversal traversal, traverse(*runtime_, options_));
    if (!cluster_.leads()) return traversal.exit_code();
    const auto say = arguments_.json ? note : print_line;
    if (traversal.reports.front().stage) say(campaign_text(traversal));
    LOCKSTEP_TRY(files_->finish(traversal));
    if (!arguments_.rows_folder.empty()) {
      LOCKSTEP_TRY(leave_level_rows(arguments_.rows_folder, options_.start.scenario, traversal,
                                    arguments_.paths.html));
    }
    for (const std::string& line : caveat_lines(traversal.caveats)) say(printable(line));
    return traversal.exit_code();
  }

 private:
  absl::Status open_inputs() {
    LOCKSTEP_ASSIGN(runtime_, Runtime::open(arguments_.runtime, arguments_.runtime_options));
    options_.control = runtime_->control();
    if (!arguments_.alphabet.empty()) {
      LOCKSTEP_ASSIGN(options_.alphabet, read_commands(arguments_.alphabet));
    }
    if (!cluster_.leads()) return absl::OkStatus();
    return files_.emplace(*runtime_, arguments_.paths, options_.on_note).prepare(options_.campaign);
  }

  absl::Status present(TraversalReport& report) {
    progress_.erase();
    absl::Status written = files_->add(report);
    print(arguments_.json ? traversal_json(report) + "\n" : traversal_text(report));
    std::fflush(stdout);
    return written;
  }

  const TraverseArguments& arguments_;
  Cluster& cluster_;
  TraversalOptions options_;
  ProgressLine progress_;
  std::optional<Runtime> runtime_;
  std::optional<TraversalFiles> files_;
};

// A process on its own, which leaves the other parts of its batch their processors and memory.
class BatchMember final : public Cluster {
 public:
  explicit BatchMember(unsigned jobs) : jobs_(jobs) {}
  [[nodiscard]] unsigned ranks_on_this_machine() const override { return jobs_; }

 private:
  unsigned jobs_;
};

absl::StatusOr<std::unique_ptr<Cluster>> cluster_for(const std::optional<ScenarioPart>& part) {
  if (!part) return Cluster::join();
  return std::make_unique<BatchMember>(part->jobs);
}

absl::StatusOr<ExitCode> run_traverse(const TraverseArguments& arguments) {
  LOCKSTEP_ASSIGN(const std::unique_ptr<Cluster> cluster, cluster_for(arguments.scenarios.part));
  catch_interrupts();
  if (arguments.options.max_time.count() > 0) hurry_guarded_calls_after(arguments.options.max_time);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then reads as a full disk.
  const absl::StatusOr<ExitCode> code = TraverseRun(arguments, *cluster).run();
  // A launcher ends all ranks when one fails, so the others pass and leave the verdict to the
  // first.
  if (!cluster->leads()) return ExitCode::passed;
  return code.ok() ? *code : report_error(code.status());
}

absl::Status conclude_levels(const TraverseArguments& arguments,
                             std::span<const ScenarioResult> results) {
  const std::vector<LevelRow> rows = collect_level_rows(arguments.own_rows_folder->path(), results);
  std::fputs((level_table_text(rows) + scenarios_summary(results)).c_str(),
             arguments.json ? stderr : stdout);
  const std::string& page = arguments.paths.html;
  if (page.empty()) return absl::OkStatus();
  const bool has_slot = page.find("{}") != std::string::npos;
  return write_level_page(has_slot ? output_for(page, OutputKind::report, "all-levels") : page,
                          arguments.runtime, rows);
}

void add_traverse_scenarios(Command& command, TraverseArguments& arguments) {
  TraversalOptions& options = arguments.options;
  arguments.scenarios = {.runtimes = {&arguments.runtime},
                         .outputs = {{&arguments.paths.witnesses, OutputKind::folder},
                                     {&options.work_dir, OutputKind::folder},
                                     {&arguments.paths.html, OutputKind::report}},
                         .json = &arguments.json};
  arguments.scenarios.plan = [&arguments](ScenarioBatch& batch) -> absl::Status {
    LOCKSTEP_ASSIGN(const std::unique_ptr<Cluster> cluster, Cluster::join());
    if (cluster->size() > 1) {
      return bad_input("under MPI, name one scenario and leave out --junit");
    }
    batch.time = arguments.options.max_time;
    if (arguments.paths.update_baseline) batch.jobs = 1;  // Each rewrites the one file.
    LOCKSTEP_ASSIGN(arguments.own_rows_folder, TemporaryFolder::create());
    batch.words.insert(batch.words.begin() + 1, {"--rows-to", arguments.own_rows_folder->path()});
    return absl::OkStatus();
  };
  arguments.scenarios.take_share = [&options](const ScenarioPart& part) {
    options.max_time = part.time;
    options.proves_when_dry = !part.stem.empty();
    options.memory_bytes = (options.memory_bytes + part.jobs - 1) / part.jobs;
  };
  arguments.scenarios.conclude = [&arguments](std::span<const ScenarioResult> results) {
    return conclude_levels(arguments, results);
  };
  command.option("--rows-to", arguments.rows_folder, "").hide();
  arguments.scenarios.add_to(command, options.start, arguments.runtime_options);
}

void add_search_options(Command& command, TraverseArguments& arguments) {
  TraversalOptions& options = arguments.options;
  const Argument campaign = command.flag("--campaign", options.campaign,
                                         "Search stage by stage, each from the last one's win");
  command.option("--stages", options.stages, "Only the first N stages").needs(campaign);
  const Argument coarse = command.flag(
      "--coarse", options.coarse, "Look for witnesses with the game's coarser key; never complete");
  const Argument seek =
      command
          .flag("--seek", options.seek, "Look for witnesses by guided random play; never complete")
          .excludes(coarse);
  command.option("--cell", options.cell, "A value that tells places apart, in steps of N")
      .shown_as("POINTER[:N]")
      .needs(seek);
  command.option("--fewer", options.fewer, "A value that falls with progress")
      .shown_as("POINTER[:N]")
      .needs(seek);
  command.option("--more", options.more, "A value that rises with progress")
      .shown_as("POINTER[:N]")
      .needs(seek);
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
  command.flag("--no-compression", arguments.no_compression, "Store large states as they are");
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
  command.option("--witnesses", arguments.paths.witnesses, "Write a trace for each finding here")
      .shown_as("DIR");
  command.report("--html", arguments.paths.html, "Write a page that plays the witnesses");
  const Argument baseline = command
                                .option("--baseline", arguments.paths.baseline,
                                        "Reviewed findings, which do not fail the run")
                                .shown_as("FILE");
  command
      .flag("--update-baseline", arguments.paths.update_baseline,
            "Write this run's findings into the baseline")
      .needs(baseline);
  command.flag("--json", arguments.json, "One JSON object for each scenario or stage");
}

}  // namespace

void add_traverse(Command& root) {
  Command command = root.subcommand(
      "traverse", "Explore all that a player can reach: wins, dead content and softlocks",
      "lockstep traverse tactics --scenario map01-north-east --witnesses found\n"
      "lockstep traverse kgr --scenario plws:1 --seek --fewer /gold --max-time 1m\n"
      "lockstep traverse pegs --scenario english --memory 512M --work-dir work");
  TraverseArguments& arguments = command.runs(run_traverse);
  add_runtime_argument(command, "RUNTIME", arguments.runtime);
  add_traverse_scenarios(command, arguments);
  add_search_options(command, arguments);
  add_endurance_options(command, arguments);
  add_result_options(command, arguments);
  add_runtime_options(command, arguments.runtime_options);
}

}  // namespace lockstep::cli
