#include "game.h"

#include "sim/export_game.h"

LOCKSTEP_EXPORT_GAME(Game)
