/* Loads a plug-in on Windows, and prints its values at seed 7 and after its first legal action. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include "sim/plugin_abi.h"

static void print_values(const lockstep_game* game, const void* model, const void* state) {
  char* text = malloc(game->max_values_size);
  printf("%.*s\n", (int)game->write_values(model, state, 0, text), text);
  free(text);
}

int main(int argc, char** argv) {
  const HMODULE library = argc == 2 ? LoadLibraryA(argv[1]) : NULL;
  void (*entry)(void) = library ? (void (*)(void))GetProcAddress(library, "lockstep_plugin") : NULL;
  if (!entry) return 1;
  const lockstep_game* game = ((const lockstep_game* (*)(void))entry)();
  const lockstep_scenario scenario = {.name = "level1"};
  const void* model = game->load ? game->load(&scenario, NULL) : NULL;
  void* state = calloc(1, game->state_size);
  lockstep_action* actions = calloc(game->max_actions, sizeof *actions);
  game->reset(model, 7, state);
  print_values(game, model, state);
  game->legal(model, state, LOCKSTEP_EXACT, actions);
  game->execute(model, state, actions, NULL);
  print_values(game, model, state);
  return 0;
}
