#include "games/hanoi/game.h"

#include "games/hanoi/rules.h"
#include "sim/export_game.h"

namespace lockstep::hanoi {

std::optional<Hanoi> Hanoi::load(const Scenario& scenario, std::string& error) {
  for (unsigned discs = 1; discs <= kMaxDiscs; ++discs) {
    if (scenario.name == "4x" + std::to_string(discs)) return Hanoi(discs);
  }
  error = "a scenario is 4x1 to 4x16";
  return std::nullopt;
}

const lockstep_game* game() { return export_game<Hanoi>(); }

}  // namespace lockstep::hanoi
