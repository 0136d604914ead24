#include "games/efp/game.h"

#include "games/efp/rules.h"
#include "sim/export_game.h"

namespace lockstep::efp {

const lockstep_game* game() { return export_game<EscapeFromPong>(); }

}  // namespace lockstep::efp
