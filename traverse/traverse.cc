#include "traverse/traverse.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/cat.h"
#include "base/config.h"
#include "base/os/file.h"
#include "base/text.h"
#include "traverse/analysis/conclusions.h"
#include "traverse/search/search.h"
#include "traverse/space/space_factory.h"

namespace lockstep {
namespace {

// Held for the whole traversal, so that two cannot write one checkpoint.
absl::Status lock_work_dir(const std::string& folder, Descriptor& lock) {
  LOCKSTEP_TRY(create_folders(folder));
  const std::string path = folder + "/lock";
  lock = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock.is_open()) return errno_failure(path);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return bad_input(cat(folder, ": another traversal is using this --work-dir"));
  }
  return absl::OkStatus();
}

// Not /tmp, which is often memory.
std::string default_scratch_folder() {
  const char* const chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

absl::Status check_request(const SpaceFactory& factory, const TraversalOptions& options) {
  const std::string& scenario = factory.start.scenario;
  const std::vector<Stage>& stages = factory.info.stages;
  if (options.coarse && factory.refinements == 0) {
    return bad_input(cat(scenario, ": --coarse needs a model that declares refinements"));
  }
  if (options.coarse && !options.campaign && factory.info.content.empty() &&
      !factory.info.has_goal.value_or(false)) {
    return bad_input(cat(scenario, ": --coarse has no goal or content to look for"));
  }
  if (!options.campaign) return absl::OkStatus();
  if (stages.empty()) return bad_input(cat(scenario, ": --campaign needs a scenario with stages"));
  if (options.stages.value_or(1) == 0 || options.stages.value_or(1) > stages.size()) {
    return bad_input(cat(scenario, ": --stages must be from 1 to ", stages.size()));
  }
  for (const Stage& stage : stages) {
    if (std::ranges::count(factory.info.content, stage.goal) > 0) continue;
    return bad_input(cat(scenario, ": the goal of stage '", stage.name, "' is not a content id"));
  }
  return absl::OkStatus();
}

class TraversalRun {
 public:
  TraversalRun(SpaceFactory& factory, Cluster& cluster, const TraversalOptions& options,
               SearchContext::Clock::time_point began)
      : factory_(factory),
        cluster_(cluster),
        options_(options),
        deadline_(options.max_time.count() > 0 ? began + options.max_time
                                               : SearchContext::Clock::time_point::max()) {
    query_.start = factory.start;
  }

  absl::StatusOr<Traversal> run() {
    LOCKSTEP_TRY(options_.campaign ? explore_stages() : explore().status());
    // Nothing can show that an external runtime is still the same, so its verdict is not kept.
    if (factory_.needs(refinement_).is_external && !was_cut_ && cluster_.leads()) {
      std::error_code ignored;
      for (const std::string& folder : folders_) std::filesystem::remove_all(folder, ignored);
    }
    return std::move(traversal_);
  }

 private:
  absl::Status explore_stages() {
    const ScenarioInfo& info = factory_.info;
    bool open = true;
    for (std::size_t stage = 0; stage < options_.stages.value_or(info.stages.size()); ++stage) {
      if (!open) {
        traversal_.stages_not_entered.push_back(info.stages[stage].name);
        continue;
      }
      stage_ = stage;
      query_.goal = std::ranges::find(info.content, info.stages[stage].goal) - info.content.begin();
      LOCKSTEP_ASSIGN(SearchResult result, explore());
      const std::optional<std::vector<Command>>& win = result.first[kWinMark].path;
      if (win) query_.prefix.insert(query_.prefix.end(), win->begin(), win->end());
      open = win && result.cut != cut::kMaxTime && result.cut != cut::kInterrupted;
    }
    traversal_.campaign = factory_.shortened(std::move(query_.prefix));
    return absl::OkStatus();
  }

  absl::StatusOr<SearchResult> explore() {
    refinement_ = options_.coarse ? 0 : LOCKSTEP_EXACT;
    wanted_ = coarse_goals();
    LOCKSTEP_ASSIGN(SearchResult result, options_.coarse ? search_coarsely() : search_once());
    was_cut_ = was_cut_ || !result.cut.empty();
    TraversalReport report = conclude(factory_, query_, stage_, refinement_, result, record_);
    report.met_coarse_goals = options_.coarse && wanted_.empty() && result.cut.empty();
    if (stage_) report.entry = StageEntry{query_.prefix.size(), entry_hash_};
    LOCKSTEP_TRY(
        cluster_.agree(options_.on_report ? options_.on_report(report) : absl::OkStatus()));
    traversal_.reports.push_back(std::move(report));
    return result;
  }

  [[nodiscard]] std::vector<std::uint32_t> coarse_goals() const {
    if (stage_) return {kWinMark};
    std::vector<std::uint32_t> goals = content_in_scope(factory_.info, std::nullopt);
    if (factory_.info.has_goal.value_or(false)) goals.push_back(kWinMark);
    return goals;
  }

  // Refines while a search runs dry. The counts are the last one's; a witness is kept from any.
  absl::StatusOr<SearchResult> search_coarsely() {
    std::map<std::uint32_t, NearestState> found;
    for (;; ++refinement_) {
      LOCKSTEP_ASSIGN(SearchResult result, search_once());
      found.merge(result.first);
      std::erase_if(wanted_, [&](std::uint32_t mark) { return found.contains(mark); });
      if (wanted_.empty() || !result.cut.empty() || refinement_ + 1 == factory_.refinements) {
        result.first = std::move(found);
        return result;
      }
    }
  }

  absl::StatusOr<SearchResult> search_once() {
    MemoryNeeds needs = factory_.needs(refinement_);
    needs.cap_bytes = options_.memory_bytes;
    needs.ranks = cluster_.size();
    needs.ranks_on_this_machine = cluster_.ranks_on_this_machine();
    const absl::StatusOr<MemoryPlan> plan = plan_memory(needs);
    LOCKSTEP_TRY(cluster_.agree(plan.status()));

    SearchContext context(cluster_, *plan,
                          options_.work_dir.empty() ? default_scratch_folder() : options_.work_dir);
    context.deadline = deadline_;
    context.interrupted = options_.interrupted;
    context.on_progress = options_.on_progress;
    if (options_.on_note) context.on_note = options_.on_note;
    if (stage_) context.progress.stage = factory_.info.stages[*stage_].name;

    const auto space = factory_.space(context, query_, refinement_);
    LOCKSTEP_TRY(cluster_.agree(space.status()));
    entry_hash_ = (*space)->entry().state_hash.hex();
    const SearchOptions options = search_options((*space)->entry());
    if (!options_.work_dir.empty()) folders_.push_back(options.checkpoints.folder);
    return search(context, **space, options);
  }

  [[nodiscard]] SearchOptions search_options(const Space::Entry& entry) const {
    using enum SearchOptions::Softlocks;
    SearchOptions search{.max_states = options_.max_states, .max_depth = options_.max_depth};
    if (options_.coarse) search.wanted = wanted_;
    const std::optional<bool> has_goal = stage_ ? true : factory_.info.has_goal;
    search.softlocks = has_goal.has_value() ? analyse : if_it_ends;
    if (!options_.softlocks || options_.coarse || has_goal == false) search.softlocks = skip;
    // A checkpoint must serve a later run that asks for witnesses, and replaying them is part of
    // the test for an external runtime's hidden state.
    search.trace_paths = options_.witnesses || options_.campaign || !options_.work_dir.empty() ||
                         factory_.needs(refinement_).is_external;
    search.grace = std::max(search.grace, options_.max_time / 10);
    if (!options_.work_dir.empty()) search.checkpoints = checkpoint_options(entry);
    return search;
  }

  [[nodiscard]] CheckpointOptions checkpoint_options(const Space::Entry& entry) const {
    const auto on_or_off = [](bool on) { return on ? "on" : "off"; };
    CheckpointOptions checkpoints{
        cat(options_.work_dir, "/search-", stage_.value_or(0) + 1, "-", std::max(refinement_, 0)),
        factory_.identity, options_.checkpoint_every};
    checkpoints.settings.insert({
        {"--scenario", file_name_of(factory_.start.scenario)},
        {"--seed", cat(factory_.start.seed)},
        {"--campaign", on_or_off(options_.campaign)},
        {"--coarse", on_or_off(options_.coarse)},
        {"--no-softlocks", on_or_off(!options_.softlocks)},
        {"Lockstep version", LOCKSTEP_VERSION},
        {"start state", cat(absl::Hex(hash_bytes(entry.record + encode(query_.prefix))))},
    });
    return checkpoints;
  }

  SpaceFactory& factory_;
  Cluster& cluster_;
  const TraversalOptions& options_;
  SearchContext::Clock::time_point deadline_;
  SearchQuery query_;
  std::optional<std::size_t> stage_;
  int refinement_ = LOCKSTEP_EXACT;
  std::vector<std::uint32_t> wanted_;  // The goals of a coarse search that have no witness yet.
  std::string entry_hash_;
  std::vector<std::string> folders_;  // Of the checkpoints.
  bool was_cut_ = false;
  CampaignRecord record_;
  Traversal traversal_;
};

}  // namespace

ExitCode Traversal::exit_code() const {
  ExitCode code = stages_not_entered.empty() ? ExitCode::passed : ExitCode::inconclusive;
  for (const TraversalReport& report : reports) code = worse(code, report.exit_code());
  return code;
}

absl::StatusOr<Traversal> traverse(const Runtime& runtime, const TraversalOptions& options) {
  const SearchContext::Clock::time_point began = SearchContext::Clock::now();
  Cluster alone;
  Cluster& cluster = options.cluster != nullptr ? *options.cluster : alone;
  const auto factory = runtime.compiled() != nullptr
                           ? SpaceFactory::open_compiled(*runtime.compiled(), options)
                           : SpaceFactory::open_external(runtime, options);
  absl::Status ready = factory.ok() ? check_request(**factory, options) : factory.status();
  Descriptor lock;
  if (ready.ok() && cluster.leads() && !options.work_dir.empty()) {
    ready = lock_work_dir(options.work_dir, lock);
  }
  LOCKSTEP_TRY(cluster.agree(ready));
  return TraversalRun(**factory, cluster, options, began).run();
}

}  // namespace lockstep
