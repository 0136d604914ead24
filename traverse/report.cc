#include "traverse/report.h"

#include <algorithm>

#include "base/cat.h"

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

ExitCode TraversalReport::exit_code() const {
  if (findings().size() > accepted.size()) return ExitCode::finding;
  return complete || met_coarse_goals ? ExitCode::passed : ExitCode::inconclusive;
}

const Witness* TraversalReport::witness(const std::string& name) const {
  const auto found = std::ranges::find(witnesses, name, &Witness::name);
  return found == witnesses.end() ? nullptr : &*found;
}

}  // namespace lockstep
