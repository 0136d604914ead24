/* Stairs, against the first plug-in interface: climb 1 or 2 steps, and step 6 wins. */
#include <stdio.h>

#include "sim/plugin_abi.h"

static void reset(const void* model, uint64_t seed, void* state) {}

static int32_t status(const void* model, const void* state) {
  return *(const int32_t*)state == 6 ? LOCKSTEP_WON : LOCKSTEP_RUNNING;
}

static size_t legal(const void* model, const void* state, int32_t refinement,
                    lockstep_action* actions) {
  actions[0] = (lockstep_action){0, 1, {1}};
  actions[1] = (lockstep_action){0, 1, {2}};
  return *(const int32_t*)state == 5 ? 1 : 2;
}

static uint64_t execute(const void* model, void* state, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  int32_t* height = state;
  if (*height + action->args[0] > 6) return 0;
  *height += action->args[0];
  if (events && *height == 3) events->emit(events->context, &(lockstep_event){0});
  return 1;
}

static size_t write_values(const void* model, const void* state, int32_t with_hidden, char* out) {
  return (size_t)sprintf(out, "{\"height\":%d}", *(const int32_t*)state);
}

static void reached(const void* model, const void* state, uint64_t* bits) {
  *bits = *(const int32_t*)state == 3;
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"stairs\",\"content\":[\"landing\"],\"events\":[{\"name\":\"creak\"}],"
          "\"commands\":[{\"name\":\"climb\",\"args\":[{\"name\":\"by\",\"min\":1,\"max\":2}]}]}",
      .state_size = 4,
      .packed_size = 4,
      .key_size = 4,
      .max_actions = 2,
      .max_values_size = 32,
      .reset = reset,
      .status = status,
      .legal = legal,
      .execute = execute,
      .write_values = write_values,
      .reached = reached,
  };
  return &game;
}
