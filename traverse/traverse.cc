#include "traverse/traverse.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/cat.h"
#include "base/config.h"
#include "base/os/file.h"
#include "base/text.h"
#include "replay/drive/cursor.h"
#include "traverse/analysis/conclusions.h"
#include "traverse/search/search.h"
#include "traverse/seek/seek.h"
#include "traverse/space/space_factory.h"

namespace lockstep {
namespace {

// Held for the whole traversal, so that two cannot write one checkpoint.
absl::Status lock_work_dir(const std::string& folder, Descriptor& lock) {
  LOCKSTEP_TRY(create_folders(folder));
  LOCKSTEP_ASSIGN(lock, Descriptor::open(folder + "/lock", Descriptor::Access::update));
  if (!lock.try_lock()) {
    return bad_input(cat(folder, ": another traversal is using this --work-dir"));
  }
  return absl::OkStatus();
}

// Not /tmp, which is often memory.
std::string default_scratch_folder() {
  const char* const chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return may_write("/var/tmp") ? "/var/tmp" : "/tmp";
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
  if (options.seek && options.coarse) return bad_input("--seek excludes --coarse");
  if (options.seek && options.cluster != nullptr && options.cluster->size() > 1) {
    return bad_input("--seek runs in one process: give it --threads, not ranks");
  }
  if (options.seek && !options.campaign && factory.info.content.empty() &&
      factory.info.has_goal == false) {
    return bad_input(cat(scenario, ": --seek has no goal or content to look for"));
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
  TraversalRun(const Runtime& runtime, SpaceFactory& factory, Cluster& cluster,
               const TraversalOptions& options, TimeLimit time_limit)
      : runtime_(runtime),
        control_(*runtime.control()),
        factory_(factory),
        cluster_(cluster),
        options_(options),
        time_limit_(time_limit) {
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
      const std::optional<CommandPath>& win = result.first[kWinMark].path;
      for (const Command& command : win.value_or(CommandPath())) query_.prefix.push_back(command);
      open = win && result.cut != cut::kMaxTime && result.cut != cut::kInterrupted;
    }
    traversal_.campaign = factory_.shortened(std::move(query_.prefix));
    return absl::OkStatus();
  }

  absl::StatusOr<SearchResult> explore() {
    refinement_ = options_.coarse ? 0 : LOCKSTEP_EXACT;
    is_seeking_ = options_.seek;
    wanted_ = coarse_goals();
    LOCKSTEP_ASSIGN(SearchResult result, options_.coarse ? search_coarsely() : search_once());
    if (is_seeking_ && options_.proves_when_dry && result.cut.empty() && !wanted_.empty()) {
      LOCKSTEP_TRY(prove(result));
    }
    was_cut_ = was_cut_ || !result.cut.empty();
    control_.set_deadline(time_limit_.for_files());
    record_.is_last_search =
        !stage_ || *stage_ + 1 == options_.stages.value_or(factory_.info.stages.size());
    TraversalReport report = conclude(factory_, query_, stage_, refinement_, result, record_);
    if (is_seeking_) describe_seek(report);
    for (Witness& witness : report.witnesses) {
      if (options_.lists_commands) witness.commands = witness.compact->expanded();
    }
    add_option_caveats(report);
    if (stage_ && record_.is_last_search)
      LOCKSTEP_TRY(cluster_.agree(add_campaign_caveats(result, report)));
    for (Caveat& caveat : control_.caveats()) report.caveats.push_back(std::move(caveat));
    report.met_coarse_goals =
        (options_.coarse || is_seeking_) && wanted_.empty() && result.cut.empty();
    if (stage_ && !entry_hash_.empty())
      report.entry = StageEntry{query_.prefix.size(), entry_hash_};
    LOCKSTEP_TRY(
        cluster_.agree(options_.on_report ? options_.on_report(report) : absl::OkStatus()));
    traversal_.reports.push_back(std::move(report));
    return result;
  }

  // The seek's result stands unless the exact search gets to its end.
  absl::Status prove(SearchResult& result) {
    const seek::Result sought = sought_;
    is_seeking_ = false;
    LOCKSTEP_ASSIGN(SearchResult exact, search_once());
    is_seeking_ = !exact.cut.empty();
    if (is_seeking_) {
      sought_ = sought;
      result.cut = exact.cut;
    } else {
      result = std::move(exact);
    }
    return absl::OkStatus();
  }

  void describe_seek(TraversalReport& report) const {
    report.key = "seek";
    report.incomplete_because = report.incomplete_because.value_or("seek");
    report.states = sought_.cells;
    report.depth = sought_.depth;
    report.states_by_depth.clear();
    report.guided_by = sought_.gauges;
  }

  void add_option_caveats(TraversalReport& report) const {
    if (is_seeking_) {
      report.caveats.push_back({Caveat::Kind::skipped, "a seek rules nothing out"});
    } else if (options_.coarse) {
      report.caveats.push_back({Caveat::Kind::skipped, "a coarse search rules nothing out"});
    } else if (!options_.softlocks && report.has_goal) {
      report.caveats.push_back({Caveat::Kind::skipped, "softlocks were not looked for"});
    }
  }

  // Winning every stage need not win the game.
  absl::Status add_campaign_caveats(const SearchResult& result, TraversalReport& report) const {
    const ScenarioInfo& info = factory_.info;
    if (const std::size_t left = info.stages.size() - stage_.value_or(0) - 1; left > 0) {
      report.caveats.push_back(
          {Caveat::Kind::skipped, cat("--stages left out ", counted(left, "stage"))});
      return absl::OkStatus();
    }
    const auto win = result.first.find(kWinMark);
    if (win == result.first.end() || !win->second.path || info.has_goal == false)
      return absl::OkStatus();
    bool is_won = false;
    absl::Status played = run_probe(runtime_, "campaign", [&]() -> absl::Status {
      LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime_, {query_.start}));
      LOCKSTEP_TRY(cursor.reset());
      LOCKSTEP_TRY(cursor.play(query_.prefix).status());
      LOCKSTEP_TRY(cursor.play(win->second.path->expanded()).status());
      is_won = cursor.state().status == GameStatus::won;
      return cursor.close();
    });
    if (absl::IsCancelled(played)) {
      report.caveats.push_back(cut_short(message_of(played), "playing the campaign to its end"));
      return absl::OkStatus();
    }
    if (!is_won) {
      report.caveats.push_back(
          {Caveat::Kind::skipped,
           "the game itself was never won: the last stage's goal is not its win, and what follows "
           "that goal was not searched",
           info.has_goal.has_value()});
    }
    return played;
  }

  [[nodiscard]] std::vector<std::uint32_t> coarse_goals() const {
    if (stage_) return {kWinMark};
    std::vector<std::uint32_t> goals = content_in_scope(factory_.info, std::nullopt);
    const bool may_have_goal = is_seeking_ && factory_.info.objectives.empty();
    if (factory_.info.has_goal.value_or(may_have_goal)) goals.push_back(kWinMark);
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
    while (true) {
      absl::StatusOr<SearchResult> result = search_with_present_records();
      if (!factory_.widen_records()) return result;
    }
  }

  absl::StatusOr<SearchResult> search_with_present_records() {
    MemoryNeeds needs = factory_.needs(refinement_);
    needs.cap_bytes = options_.memory_bytes;
    needs.ranks = cluster_.size();
    needs.ranks_on_this_machine = cluster_.ranks_on_this_machine();
    const absl::StatusOr<MemoryPlan> plan = plan_memory(needs);
    LOCKSTEP_TRY(cluster_.agree(plan.status()));

    SearchContext context(cluster_, *plan,
                          options_.work_dir.empty() ? default_scratch_folder() : options_.work_dir);
    context.control = runtime_.control();
    context.time_limit = time_limit_;
    context.on_progress = options_.on_progress;
    if (options_.on_note) context.on_note = options_.on_note;
    if (stage_) context.progress.stage = factory_.info.stages[*stage_].name;

    absl::StatusOr<SearchResult> result = search_in(context);
    // The copies of the runtime have ended by now, and may have failed as they did.
    if (result.ok()) context.share_caveats();
    return result;
  }

  absl::StatusOr<SearchResult> search_in(SearchContext& context) {
    control_.set_deadline(time_limit_.for_search());
    entry_hash_.clear();
    sought_ = {};
    auto space = factory_.space(context, query_, refinement_);
    const absl::Status entered = cluster_.agree(space.status());
    if (absl::IsCancelled(entered)) {
      control_.add(cut_short(message_of(entered), "going to the first state"));
      return SearchResult{.cut = message_of(entered)};
    }
    LOCKSTEP_TRY(entered);
    entry_hash_ = (*space)->entry().state_hash.hex();
    const SearchOptions options = search_options((*space)->entry());
    if (!options_.work_dir.empty()) folders_.push_back(options.checkpoints.folder);
    if (!is_seeking_) return search(context, **space, options);
    space->reset();  // A runtime may allow only one copy at a time.
    return seek_in(context, options.checkpoints);
  }

  absl::StatusOr<SearchResult> seek_in(SearchContext& context,
                                       const CheckpointOptions& checkpoints) {
    const seek::Options options{.hints = {options_.cell, options_.fewer, options_.more},
                                .seed = query_.start.seed,
                                .wanted = wanted_,
                                .max_cells = options_.max_states,
                                .max_depth = options_.max_depth,
                                .checkpoints = checkpoints};
    LOCKSTEP_ASSIGN(sought_, seek::run(context, factory_.seekable(query_), options));
    SearchResult result = std::move(sought_.search);
    result.saw_loss = result.saw_loss && factory_.info.objectives.empty();
    result.wins_by_depth = {result.first.count(kWinMark)};
    std::erase_if(wanted_, [&](std::uint32_t mark) { return result.first.contains(mark); });
    return result;
  }

  [[nodiscard]] SearchOptions search_options(const Space::Entry& entry) const {
    using enum SearchOptions::Softlocks;
    SearchOptions search{.max_states = options_.max_states, .max_depth = options_.max_depth};
    if (options_.coarse) search.wanted = wanted_;
    search.compresses = options_.compresses;
    const std::optional<bool> has_goal = stage_ ? true : factory_.info.has_goal;
    search.softlocks = has_goal.has_value() ? analyse : if_it_ends;
    if (!options_.softlocks || options_.coarse || has_goal == false) search.softlocks = skip;
    // A checkpoint must serve a later run that asks for witnesses, and replaying them is part of
    // the test for an external runtime's hidden state.
    search.trace_paths = options_.witnesses || options_.campaign || !options_.work_dir.empty() ||
                         factory_.needs(refinement_).is_external;
    if (!options_.work_dir.empty()) search.checkpoints = checkpoint_options(entry);
    return search;
  }

  [[nodiscard]] CheckpointOptions checkpoint_options(const Space::Entry& entry) const {
    const auto on_or_off = [](bool on) { return on ? "on" : "off"; };
    CheckpointOptions checkpoints{cat(options_.work_dir, "/search-", stage_.value_or(0) + 1, "-",
                                      is_seeking_ ? "seek" : cat(std::max(refinement_, 0))),
                                  factory_.identity, options_.checkpoint_every};
    checkpoints.settings.insert({
        {"--scenario", file_name_of(factory_.start.scenario)},
        {"--seed", cat(factory_.start.seed)},
        {"--campaign", on_or_off(options_.campaign)},
        {"--coarse", on_or_off(options_.coarse)},
        {"--no-softlocks", on_or_off(!options_.softlocks && !is_seeking_)},
        {"Lockstep version", LOCKSTEP_VERSION},
        {"start state", cat(absl::Hex(hash_bytes(entry.record + encode(query_.prefix))))},
    });
    if (!is_seeking_) return checkpoints;
    checkpoints.settings.insert({{"--cell", join(options_.cell, " ")},
                                 {"--fewer", join(options_.fewer, " ")},
                                 {"--more", join(options_.more, " ")}});
    return checkpoints;
  }

  const Runtime& runtime_;
  RunControl& control_;
  SpaceFactory& factory_;
  Cluster& cluster_;
  const TraversalOptions& options_;
  TimeLimit time_limit_;
  SearchQuery query_;
  std::optional<std::size_t> stage_;
  int refinement_ = LOCKSTEP_EXACT;
  std::vector<std::uint32_t> wanted_;  // The goals that have no witness yet.
  bool is_seeking_ = false;
  seek::Result sought_;
  std::string entry_hash_;
  std::vector<std::string> folders_;  // Of the checkpoints.
  bool was_cut_ = false;
  CampaignRecord record_;
  Traversal traversal_;
};

// For a run that was stopped before its search began.
absl::StatusOr<Traversal> stopped_early(const absl::Status& stop, const Start& start,
                                        const RunControl& control, Cluster& cluster,
                                        const TraversalOptions& options) {
  TraversalReport report{.scenario = start.scenario, .seed = start.seed};
  report.incomplete_because = message_of(stop);
  report.caveats = control.caveats();
  report.caveats.push_back(cut_short(message_of(stop), "starting and testing the runtime"));
  LOCKSTEP_TRY(cluster.agree(options.on_report ? options.on_report(report) : absl::OkStatus()));
  return Traversal{.reports = {std::move(report)}};
}

}  // namespace

absl::StatusOr<Traversal> traverse(const Runtime& given, const TraversalOptions& options) {
  const TimeLimit time_limit(options.max_time);
  const Runtime runtime = given.controlled_by(
      options.control ? options.control : std::make_shared<RunControl>(options.interrupted));
  runtime.control()->set_deadline(time_limit.for_search());
  Cluster alone;
  Cluster& cluster = options.cluster != nullptr ? *options.cluster : alone;
  const auto factory = runtime.compiled() != nullptr
                           ? SpaceFactory::open_compiled(runtime, options)
                           : SpaceFactory::open_external(runtime, options);
  absl::Status ready = factory.ok() ? check_request(**factory, options) : factory.status();
  Descriptor lock;
  if (ready.ok() && cluster.leads() && !options.work_dir.empty()) {
    ready = lock_work_dir(options.work_dir, lock);
  }
  if (ready.ok())
    ready = (*factory)->probe(runtime, options.tests_legal && !options.coarse &&
                                           (!options.seek || options.proves_when_dry));
  ready = cluster.agree(ready);
  if (absl::IsCancelled(ready)) {
    return stopped_early(ready, factory.ok() ? (*factory)->start : options.start,
                         *runtime.control(), cluster, options);
  }
  LOCKSTEP_TRY(ready);
  return TraversalRun(runtime, **factory, cluster, options, time_limit).run();
}

}  // namespace lockstep
