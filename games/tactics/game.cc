#include "games/tactics/game.h"

#include "games/tactics/rules.h"
#include "sim/export_game.h"

namespace lockstep::tactics {

const lockstep_game* game() { return export_game<Tactics>(); }

}  // namespace lockstep::tactics
