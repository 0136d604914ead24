#include "report/traversal/traversal_text.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/table.h"
#include "traverse/command_path.h"

namespace lockstep {
namespace {

constexpr std::size_t kMostTraversalLines = 12;

// What follows a finding: whether it is accepted, and where its trace is.
std::string finding_tail(const TraversalReport& report, const std::string& name) {
  const Witness* const witness = report.witness(name);
  return cat(std::ranges::count(report.accepted, name) > 0 ? " (in the baseline)" : "",
             witness != nullptr && !witness->path.empty() ? "  " + witness->path : "");
}

std::string win_text(const TraversalReport& report) {
  if (report.shortest_win) {
    return cat(counted(*report.shortest_win, "command"), finding_tail(report, "win"));
  }
  return report.complete ? "NO WIN IS POSSIBLE" + finding_tail(report, "no-win") : "none found";
}

std::string softlock_text(const TraversalReport& report) {
  if (report.softlocks.value_or(0) > 0) {
    return cat(with_commas(*report.softlocks), ": ", with_commas(*report.softlocks - *report.stuck),
               " doomed to lose, ", with_commas(*report.stuck), " stuck for good",
               finding_tail(report, "softlocks"), finding_tail(report, "softlock"));
  }
  if (report.proved_softlocks.value_or(0) > 0) {
    return cat("at least ", with_commas(*report.proved_softlocks), ", in closed traps",
               finding_tail(report, "softlocks"), finding_tail(report, "softlock"));
  }
  return report.softlocks ? "none" : "unknown";
}

void add_traversal_figures(const TraversalReport& report, TraversalPagePart& part) {
  const auto add = [&](std::string name, std::string value) {
    part.figures.emplace_back(std::move(name), std::move(value));
  };
  if (report.entry) {
    add("entry tried",
        cat(report.entry->commands == 0
                ? "the reset"
                : cat("the last stage's win, ", counted(report.entry->commands, "command"), " in"),
            " (state ", report.entry->state_hash.substr(0, 12), ")"));
  }
  add("complete", report.incomplete_because ? "no: " + why_incomplete(report) : "yes");
  const bool is_seek = report.key == "seek";
  add(is_seek ? "cells" : "states", with_commas(report.states));
  add("transitions", with_commas(report.transitions));
  add("depth", with_commas(report.depth));
  if (!report.guided_by.empty()) add("guided by", excerpt(report.guided_by, 200));
  if (!report.has_goal && report.wins == 0) return;
  add("wins", with_commas(report.wins));
  const bool is_exact = !report.refinement && !is_seek;
  add(is_exact ? "shortest win" : "win", win_text(report));
  if (is_exact) add("softlocks", softlock_text(report));
}

bool is_objective(const TraversalReport& report, const std::string& id) {
  return std::ranges::count(report.objectives, id) > 0;
}

std::vector<PageSection> traversal_sections(const TraversalReport& report) {
  PageSection broken{"Broken invariants"};
  for (const auto& [name, depth] : report.broken) {
    broken.lines.push_back(cat(name, ", after ", counted(depth, "command"),
                               finding_tail(report, "invariant:" + name)));
  }
  PageSection crossings{"Points of no return"};
  for (const Crossing& crossing : report.crossings) {
    crossings.lines.push_back(cat(crossing.command.name, " ", crossing.command.args, ": ",
                                  counted(crossing.transitions, "transition"),
                                  ", the first as command ", crossing.depth,
                                  finding_tail(report, crossing.name())));
  }
  PageSection dead{"Dead objectives"};
  PageSection unreached{"Unreachable content"};
  for (const std::string& id : report.unreached.value_or(std::vector<std::string>())) {
    (is_objective(report, id) ? dead : unreached)
        .lines.push_back(id + finding_tail(report, "unreached:" + id));
  }
  PageSection reached{"Reached"};
  for (const auto& [id, depth] : report.reached) {
    reached.lines.push_back(cat(id, is_objective(report, id) ? " (objective)" : "", ", after ",
                                counted(depth, "command"), finding_tail(report, "content:" + id)));
  }
  PageSection hidden{"Two ways to one hash, with different futures"};
  for (const Witness& witness : report.witnesses) {
    if (!witness.name.starts_with("hidden-state:")) continue;
    hidden.lines.push_back(counted(witness.compact->size(), "command") +
                           finding_tail(report, witness.name));
  }
  std::vector<PageSection> sections = {
      hidden, broken, crossings, dead, unreached, {"Not seen so far", report.not_seen}, reached};
  std::erase_if(sections, [](const PageSection& section) { return section.lines.empty(); });
  return sections;
}

}  // namespace

std::string why_incomplete(const TraversalReport& report) {
  static const std::map<std::string, std::string> kReasons = {
      {"max_states", "stopped by --max-states"},
      {"max_depth", "stopped by --max-depth"},
      {"max_time", "stopped by --max-time"},
      {"interrupted", "interrupted"},
      {"memory", "--memory is too low to go on"},
      {"hidden_state", "the runtime has hidden state (one hash showed two futures)"},
      {"partial_state", "the runtime's values may leave out part of its state"},
      {"sampled", "the game has too many commands to list them all"},
      {"alphabet", "--alphabet may leave out legal commands"},
      {"missing_key", "the runtime does not report what it declares"},
  };
  if (!report.incomplete_because) return "";
  const bool is_coarse = *report.incomplete_because == "coarse";
  if (!is_coarse && *report.incomplete_because != "seek")
    return kReasons.at(*report.incomplete_because);
  return cat(is_coarse ? cat("coarse search, refinement ", *report.refinement) : "a seek",
             report.met_coarse_goals ? "; every goal has a witness"
                                     : "; it ran dry, which proves nothing");
}

TraversalPagePart traversal_page_part(const TraversalReport& report) {
  TraversalPagePart part;
  part.title = cat(report.scenario, report.stage ? ", stage " + *report.stage : "",
                   report.seed != 0 ? cat(", seed ", report.seed) : "");
  add_traversal_figures(report, part);
  part.sections = traversal_sections(report);
  if (!report.caveats.empty()) part.sections.push_back({"Caveats", caveat_lines(report.caveats)});
  part.states_by_depth = report.states_by_depth;
  for (const Witness& witness : report.witnesses) {
    part.witnesses.push_back({witness.name, {report.scenario, report.seed}, witness.compact});
  }
  return part;
}

std::string traversal_text(const TraversalReport& report) {
  const TraversalPagePart part = traversal_page_part(report);
  std::vector<TableRow> rows;
  rows.reserve(part.figures.size());
  for (const auto& [name, value] : part.figures) rows.push_back({name, printable(value)});
  std::string text = cat(printable(part.title), "\n", table_text(rows, "  "));
  for (const PageSection& section : traversal_sections(report)) {
    text += cat("  ", section.heading, "\n");
    const std::size_t shown = std::min(section.lines.size(), kMostTraversalLines);
    for (std::size_t at = 0; at < shown; ++at)
      text += cat("    ", printable(section.lines[at]), "\n");
    if (shown < section.lines.size()) {
      text += cat("    and ", section.lines.size() - shown, " more, which --json lists\n");
    }
  }
  return text + caveats_text(report.caveats);
}

std::string campaign_text(const Traversal& traversal) {
  const auto won = std::ranges::count_if(traversal.reports, [](const TraversalReport& report) {
    return report.shortest_win.has_value();
  });
  const std::vector<std::string>& left = traversal.stages_not_entered;
  return cat("Won ", won, " of ", counted(traversal.reports.size() + left.size(), "stage"),
             left.empty() ? "" : cat("; not entered, so unknown: ", excerpt(join(left, ", "), 200)),
             ". A stage's negative findings cover only the entry tried.");
}

std::string progress_text(const TraversalProgress& progress) {
  return cat(progress.stage.empty() ? "" : excerpt(progress.stage, 24) + ": ", progress.phase,
             ": depth ", progress.depth, ", ", counted(progress.states, "state"), ", ",
             with_commas(progress.states_per_second), "/s, memory ", progress.memory_bytes >> 20,
             "M, disk ", progress.disk_bytes >> 20, "M");
}

}  // namespace lockstep
