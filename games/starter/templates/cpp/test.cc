// A test of the rules themselves, with no plug-in or trace in between.
#include "game.h"
#include "sim/simulation.h"

int main() {
  const lockstep::Simulation<Game> simulation;
  const lockstep::Action east[] = {
      lockstep::make_action(Game::Command::move, Game::Direction::east)};
  Game::State state = simulation.reset();
  state.x = 5;  // Before the door.
  state.y = 3;

  LOCKSTEP_CHECK(!simulation.step(state, {0, east}).accepted);
  state.has_key = true;
  LOCKSTEP_CHECK(simulation.step(state, {0, east}).state.x == 6);
}
