#include "games/registry.h"

#include "games/efp/game.h"
#include "games/hanoi/game.h"
#include "games/kgr/game.h"
#include "games/pegs/game.h"
#include "games/tactics/game.h"

namespace lockstep {

std::span<const lockstep_game* const> built_in_games() {
  static const lockstep_game* const kGames[] = {tactics::game(), efp::game(), hanoi::game(),
                                                pegs::game(), kgr::game()};
  return kGames;
}

}  // namespace lockstep
