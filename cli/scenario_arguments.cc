#include "cli/scenario_arguments.h"

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/os/pattern.h"
#include "base/os/workers.h"
#include "base/text.h"
#include "cli/output.h"
#include "report/progress_line.h"
#include "report/scenario_report.h"
#include "report/stale_report.h"

namespace lockstep::cli {
namespace {

class ScenarioRun {
 public:
  ScenarioRun(const ScenarioArguments& arguments, const std::vector<std::string>& command_line,
              Start& start, const RuntimeOptions& options)
      : arguments_(arguments),
        start_(start),
        options_(options),
        batch_{.words = command_line,
               .jobs = arguments.jobs != 0 ? arguments.jobs : available_processors()} {}

  absl::StatusOr<ExitCode> run(const Command::Action& own_action) {
    if (arguments_.part) return become_part(*arguments_.part, own_action);
    absl::Status ready = choose();
    if (ready.ok() && !is_many() && arguments_.junit.empty()) {
      start_.scenario = choice_.scenarios.front();
      return own_action();
    }
    if (ready.ok()) ready = prepare();
    if (ready.ok()) return run_parts();
    const ScenarioResult failure{join(arguments_.words, " "), exit_code_of(ready), "",
                                 cat("lockstep: error: ", message_of(ready), "\n")};
    write_junit({&failure, 1}).IgnoreError();
    return ready;
  }

 private:
  [[nodiscard]] bool is_many() const { return choice_.has_pattern || choice_.scenarios.size() > 1; }
  [[nodiscard]] bool is_json() const { return arguments_.json != nullptr && *arguments_.json; }

  absl::StatusOr<ExitCode> become_part(const ScenarioPart& part, const Command::Action& action) {
    ProgressLine::silence_all();
    start_.scenario = part.scenario;
    for (const auto& [path, kind] : arguments_.outputs) {
      if (!part.stem.empty()) *path = output_for(*path, kind, part.stem);
    }
    if (arguments_.take_share) arguments_.take_share(part);
    return action();
  }

  absl::Status choose() {
    const std::vector<std::string>& words = arguments_.words;
    choice_.scenarios = words.empty() ? std::vector<std::string>(1) : words;
    if (words.size() <= 1 && std::ranges::none_of(words, is_pattern)) return absl::OkStatus();
    std::vector<Hello> hellos;
    for (const std::string* spelling : arguments_.runtimes) {
      if (spelling->empty()) return bad_input("many scenarios need a runtime that lists them");
      LOCKSTEP_ASSIGN(const Runtime runtime, Runtime::open(*spelling, options_));
      if (arguments_.jobs == 0) batch_.jobs = runtime.traits().copies_within(batch_.jobs);
      LOCKSTEP_ASSIGN(Session session, runtime.start());
      LOCKSTEP_TRY(session.close());
      hellos.push_back(session.hello());
    }
    LOCKSTEP_ASSIGN(choice_, choose_scenarios(words, hellos));
    return absl::OkStatus();
  }

  absl::Status prepare() {
    const std::vector<std::string> stems = file_stems_of(choice_.scenarios);
    for (std::size_t at = 0; at < stems.size(); ++at) {
      parts_.push_back({choice_.scenarios[at], is_many() ? stems[at] : ""});
    }
    bool writes_to_stdout = false;
    for (const auto& [path, kind] : arguments_.outputs) {
      writes_to_stdout |= *path == "-";
      if (!is_many() || path->empty()) continue;
      if (*path == "-") return bad_input("many scenarios cannot write to standard output");
      for (const std::string& stem : stems) {
        if (kind != OutputKind::report) continue;
        LOCKSTEP_TRY(remove_stale_report(output_for(*path, kind, stem)));
      }
    }
    const auto is_stdin = [](const std::string& word) {
      return word == "-" || word.ends_with("=-");
    };
    if (std::ranges::count_if(batch_.words, is_stdin) > (writes_to_stdout ? 1 : 0)) {
      LOCKSTEP_ASSIGN(batch_.input, read_text("-"));
    }
    return arguments_.plan ? arguments_.plan(batch_) : absl::OkStatus();
  }

  absl::StatusOr<ExitCode> run_parts() {
    ProgressLine progress;
    batch_.on_result = [&](const ScenarioResult& result) {
      progress.erase();
      show(result);
    };
    batch_.on_progress = [&](std::size_t done, std::size_t not_passed) {
      progress.show(scenarios_progress(done, not_passed, parts_.size()));
    };
    catch_interrupts();
    batch_.on_progress(0, 0);
    const std::vector<ScenarioResult> results = batch_.run(parts_);
    progress.erase();
    if (is_many() && !arguments_.conclude) {
      std::fputs(scenarios_summary(results).c_str(), is_json() ? stderr : stdout);
    }
    LOCKSTEP_TRY(write_junit(results));
    if (is_many() && arguments_.conclude) LOCKSTEP_TRY(arguments_.conclude(results));
    return exit_code_of(results);
  }

  void show(const ScenarioResult& result) const {
    constexpr std::string_view kNoteMark = "lockstep: ";
    if (is_many() && !is_json() && !result.output.empty()) {
      print_line(cat("== ", printable(result.scenario)));
    }
    print(is_json() && result.output.empty() ? scenario_error_json(result) + "\n" : result.output);
    std::vector<std::string> lines = absl::StrSplit(result.notes, '\n', absl::SkipEmpty());
    for (std::string& line : lines) {
      if (line.starts_with(kNoteMark)) line.erase(0, kNoteMark.size());
      note(is_many() ? cat(result.scenario, ": ", line) : line);
    }
    std::fflush(stdout);
  }

  [[nodiscard]] absl::Status write_junit(std::span<const ScenarioResult> results) const {
    if (arguments_.junit.empty()) return absl::OkStatus();
    std::vector<ScenarioResult> named(results.begin(), results.end());
    for (ScenarioResult& result : named) {
      if (result.scenario.empty()) result.scenario = *arguments_.runtimes.front();
    }
    return write_file(arguments_.junit, scenarios_junit(batch_.words.front(), named));
  }

  const ScenarioArguments& arguments_;
  Start& start_;
  const RuntimeOptions& options_;
  ScenarioBatch batch_;
  ScenarioChoice choice_;
  std::vector<ScenarioPart> parts_;
};

}  // namespace

void ScenarioArguments::add_to(Command& command, Start& start, const RuntimeOptions& options) {
  command
      .option("--scenario", words,
              "A name, a file or a pattern such as 'map*'; may be repeated (default: the first)")
      .shown_as("NAME");
  command.option("--seed", start.seed, "The seed of the game and of random choices (default 0)");
  command.option("--jobs", jobs, "Scenarios at a time (default: one a processor)").between(1, 1024);
  command.report("--junit", junit, "Write a JUnit XML report, with a test for each scenario");
  const auto take_part = [this](const std::string& text) -> absl::Status {
    LOCKSTEP_ASSIGN(part, ScenarioPart::parse(text));
    return absl::OkStatus();
  };
  command.custom(ScenarioPart::kOption, take_part, "").hide();
  command.around_run([this, &start, &options](const std::vector<std::string>& command_line,
                                              const Command::Action& own_action) {
    return ScenarioRun(*this, command_line, start, options).run(own_action);
  });
}

unsigned processors_of(const ScenarioPart& part) {
  return std::max(1U, available_processors() / part.jobs);
}

}  // namespace lockstep::cli
