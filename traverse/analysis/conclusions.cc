#include "traverse/analysis/conclusions.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/cat.h"
#include "traverse/analysis/unused_commands.h"

namespace lockstep {
namespace {

bool belongs_to(const std::string& id, const Stage& stage) {
  return id == stage.goal || id.starts_with(stage.name + "/");
}

bool has_a_stage(const std::string& id, const ScenarioInfo& info) {
  return std::ranges::any_of(info.stages,
                             [&](const Stage& stage) { return belongs_to(id, stage); });
}

class Concluder {
 public:
  Concluder(const SpaceFactory& factory, const SearchQuery& query, const SearchResult& result,
            TraversalReport& report)
      : factory_(factory),
        info_(factory.info),
        query_(query),
        result_(result),
        report_(report),
        doubt_(factory.never_complete_because) {}

  void add_counts() {
    const auto sum = [](const std::vector<std::uint64_t>& counts) {
      return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
    };
    report_.states = sum(result_.states_by_depth);
    report_.states_by_depth = result_.states_by_depth;
    report_.depth = std::max<std::size_t>(result_.states_by_depth.size(), 1) - 1;
    report_.transitions = result_.transitions;
    report_.wins = sum(result_.wins_by_depth);
    report_.has_goal = query_.goal || info_.has_goal.value_or(report_.wins > 0 || result_.saw_loss);
    if (!query_.goal && !info_.has_goal && report_.wins == 0) {
      report_.notes.push_back(
          cat("No win was seen, and the hello has no \"has_goal\"; the game was taken to have ",
              report_.has_goal ? "one, since it can be lost." : "none, since it never ends."));
    }
    if (const NearestState* const win = first(kWinMark)) {
      report_.shortest_win = win->depth;
      add_witness("win", *win);
    }
  }

  // A command that one stage never accepts may be meant for another.
  void add_unused_commands(CampaignRecord& campaign) {
    std::vector<std::string> unused = campaign.unused_commands.value_or(result_.unused_commands);
    std::erase_if(unused, [&](const std::string& command) {
      return !std::ranges::binary_search(result_.unused_commands, command);
    });
    if (campaign.is_last_search) {
      for (Caveat& caveat : unused_command_caveats(unused, factory_.alphabet)) {
        if (caveat.prevents_pass) doubt_ = doubt_.value_or("alphabet");
        report_.caveats.push_back(std::move(caveat));
      }
    }
    campaign.unused_commands = std::move(unused);
  }

  // Silence about content or a goal is no proof that it is out of reach.
  void add_missing_keys() {
    const auto add = [&](std::string_view declared, std::string_view key) {
      doubt_ = doubt_.value_or("missing_key");
      report_.caveats.push_back(
          {Caveat::Kind::skipped,
           cat("the runtime declares ", declared, ", but its replies have no \"", key, "\""),
           true});
    };
    const bool saw_content =
        result_.first.begin() !=
        result_.first.lower_bound(static_cast<std::uint32_t>(info_.content.size()));
    if (!info_.content.empty() && !factory_.shows_reached && !saw_content)
      add("content", "reached");
    if (!query_.goal && info_.has_goal == true && !factory_.shows_status && report_.wins == 0 &&
        !result_.saw_loss) {
      add("a goal", "status");
    }
  }

  void add_completeness() {
    if (result_.hidden_state) {
      report_.incomplete_because = "hidden_state";
      add_witness("hidden-state:first", CommandPath(result_.hidden_state->first));
      add_witness("hidden-state:second", CommandPath(result_.hidden_state->second));
    } else if (!result_.cut.empty()) {
      report_.incomplete_because = result_.cut;
    } else if (report_.refinement) {
      report_.incomplete_because = "coarse";
    } else {
      report_.incomplete_because = doubt_;
    }
    report_.complete = result_.exhausted && !report_.incomplete_because;
  }

  void add_content(std::optional<std::size_t> stage, CampaignRecord& campaign) {
    for (std::uint32_t mark = 0; mark < info_.content.size(); ++mark) {
      const NearestState* const nearest = first(mark);
      if (nearest == nullptr || !campaign.reached.insert(mark).second) continue;
      const std::string& id = info_.content[mark];
      report_.reached.push_back({id, nearest->depth});
      if (mark != query_.goal) add_witness("content:" + id, *nearest);
    }
    campaign.all_complete = campaign.all_complete && report_.complete;
    if (report_.complete) report_.unreached.emplace();
    for (const std::uint32_t mark : content_in_scope(info_, stage)) {
      if (campaign.reached.contains(mark)) continue;
      const std::string& id = info_.content[mark];
      const bool proved = report_.complete && (campaign.all_complete || has_a_stage(id, info_));
      (proved ? *report_.unreached : report_.not_seen).push_back(id);
    }
  }

  void add_breaches() {
    for (std::size_t index = 0; index < info_.invariants.size(); ++index) {
      if (const NearestState* const nearest = first(invariant_mark(info_, index))) {
        report_.broken.push_back({info_.invariants[index], nearest->depth});
        add_witness("invariant:" + info_.invariants[index], *nearest);
      }
    }
  }

  // States that were merged by mistake would make any trap a guess.
  void add_traps() {
    if (!result_.traps || result_.hidden_state || doubt_) return;
    const Traps& traps = *result_.traps;
    if (report_.complete) {
      report_.softlocks = traps.softlocks;
      report_.stuck = traps.stuck;
    } else {
      report_.proved_softlocks = traps.softlocks;
    }
    add_witness("softlock", traps.nearest_softlock);
    add_witness("stuck", traps.nearest_stuck);
    for (const auto& [encoded, tally] : traps.crossings) {
      report_.crossings.push_back(
          {*decode<Command>(encoded), tally.transitions, tally.into_stuck, tally.source.depth + 1});
    }
    std::ranges::sort(report_.crossings, {}, [](const Crossing& crossing) {
      return std::tie(crossing.depth, crossing.command.name, crossing.command.args);
    });
    for (const Crossing& crossing : report_.crossings) {
      auto path = traps.crossings.at(encode(crossing.command)).source.path;
      if (!path) continue;
      path->push_back(crossing.command);
      add_witness(crossing.name(), *path);
    }
  }

 private:
  [[nodiscard]] const NearestState* first(std::uint32_t mark) const {
    const auto found = result_.first.find(mark);
    return found == result_.first.end() ? nullptr : &found->second;
  }

  void add_witness(const std::string& name, const NearestState& nearest) {
    if (nearest.path) add_witness(name, *nearest.path);
  }

  void add_witness(const std::string& name, const CommandPath& path) {
    const auto whole = std::make_shared<CommandPath>(query_.prefix);
    whole->append(path);
    if (!whole->empty()) report_.witnesses.push_back({.name = name, .compact = whole});
  }

  const SpaceFactory& factory_;
  const ScenarioInfo& info_;
  const SearchQuery& query_;
  const SearchResult& result_;
  TraversalReport& report_;
  std::optional<std::string> doubt_;  // Why even an exhausted search would not be complete.
};

}  // namespace

std::vector<std::uint32_t> content_in_scope(const ScenarioInfo& info,
                                            std::optional<std::size_t> stage) {
  std::vector<std::uint32_t> marks;
  for (std::uint32_t mark = 0; mark < info.content.size(); ++mark) {
    const std::string& id = info.content[mark];
    if (!stage || belongs_to(id, info.stages[*stage]) ||
        (*stage + 1 == info.stages.size() && !has_a_stage(id, info))) {
      marks.push_back(mark);
    }
  }
  return marks;
}

TraversalReport conclude(const SpaceFactory& factory, const SearchQuery& query,
                         std::optional<std::size_t> stage, int refinement,
                         const SearchResult& result, CampaignRecord& campaign) {
  TraversalReport report;
  report.scenario = factory.start.scenario;
  report.seed = factory.start.seed;
  if (stage) report.stage = factory.info.stages[*stage].name;
  if (refinement != LOCKSTEP_EXACT) report.refinement = refinement;
  report.key = report.refinement ? "coarse" : factory.key;
  report.objectives = factory.info.objectives;
  report.notes = factory.notes;
  if (!factory.info.invariants.empty()) {
    report.notes.emplace_back(
        "Invariants are tested between commands, not on the ticks inside a command or a hold.");
  }

  Concluder concluder(factory, query, result, report);
  concluder.add_counts();
  for (const std::string& note : report.notes)
    report.caveats.push_back({Caveat::Kind::assumed, note});
  concluder.add_unused_commands(campaign);
  concluder.add_missing_keys();
  concluder.add_completeness();
  concluder.add_content(stage, campaign);
  concluder.add_breaches();
  concluder.add_traps();
  return report;
}

}  // namespace lockstep
