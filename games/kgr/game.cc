#include "games/kgr/game.h"

#include "games/kgr/rules.h"
#include "sim/export_game.h"

namespace lockstep::kgr {

const lockstep_game* game() { return export_game<KGoldrunner>(); }

}  // namespace lockstep::kgr
