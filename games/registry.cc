#include "games/registry.h"

#include "games/present.h"
static_assert(sizeof(LOCKSTEP_GAMES) > 0);
#if __has_include("games/tactics/game.h")
#include "games/tactics/game.h"
#endif
#if __has_include("games/efp/game.h")
#include "games/efp/game.h"
#endif
#if __has_include("games/hanoi/game.h")
#include "games/hanoi/game.h"
#endif
#if __has_include("games/pegs/game.h")
#include "games/pegs/game.h"
#endif
namespace lockstep {
std::span<const lockstep_game* const> built_in_games() {
  static const lockstep_game* const kGames[] = {
#if __has_include("games/tactics/game.h")
    tactics::game(),
#endif
#if __has_include("games/efp/game.h")
    efp::game(),
#endif
#if __has_include("games/hanoi/game.h")
    hanoi::game(),
#endif
#if __has_include("games/pegs/game.h")
    pegs::game(),
#endif
  };
  return kGames;
}
}  // namespace lockstep
