#include "traverse/report.h"

#include <algorithm>

#include "base/cat.h"
#include "base/run_control.h"
#include "replay/judge/verdict.h"
#include "traverse/traverse.h"

namespace lockstep {

std::string Crossing::name() const {
  return cat("softlock:", command.name, command.args == "{}" ? "" : " " + command.args);
}

std::map<std::string, std::uint64_t> TraversalReport::findings() const {
  std::map<std::string, std::uint64_t> found;
  if (complete && has_goal && wins == 0) found["no-win"] = 1;
  if (const std::uint64_t count = softlocks.value_or(proved_softlocks.value_or(0)); count > 0) {
    found["softlocks"] = count;
  }
  for (const Crossing& crossing : crossings) found[crossing.name()] = crossing.transitions;
  if (unreached) {
    for (const std::string& id : *unreached) found["unreached:" + id] = 1;
  }
  for (const Landmark& invariant : broken) found["invariant:" + invariant.name] = 1;
  return found;
}

namespace {

judge::Verdict verdict_of(const TraversalReport& report) {
  return judge::Verdict()
      .add_evidence(report.complete || report.met_coarse_goals)
      .add_finding(report.findings().size() > report.accepted.size())
      .add_caveats(report.caveats);
}

}  // namespace

ExitCode TraversalReport::exit_code() const { return verdict_of(*this).exit_code(); }

ExitCode Traversal::exit_code() const {
  judge::Verdict verdict;
  for (const TraversalReport& report : reports) verdict.add_part(verdict_of(report));
  if (!stages_not_entered.empty()) verdict.add_part(judge::Verdict());
  return verdict.add_caveats(caveats).exit_code();
}

Caveat cut_short(std::string_view reason, std::string_view work) {
  return {Caveat::Kind::cut_short,
          cat(reason == cut::kMaxTime ? "--max-time ended" : "an interrupt ended",
              " the run while it was ", work),
          true};
}

const Witness* TraversalReport::witness(const std::string& name) const {
  const auto found = std::ranges::find(witnesses, name, &Witness::name);
  return found == witnesses.end() ? nullptr : &*found;
}

}  // namespace lockstep
