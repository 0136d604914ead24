#include "games/hanoi/game.h"

const lockstep_game* lockstep_plugin() { return lockstep::hanoi::game(); }
