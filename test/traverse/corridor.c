/* A corridor DEPTH long and WIDTH wide, in a state of SIZE bytes. Both commands move one step on.
 * With BACK, a third goes back to the start, and the last step in lane 0 is a pit. With STOP,
 * the game interrupts the search when that comes back to that depth, if it can remove "stop". */
#include <signal.h>
#include <stdio.h>

#include "sim/plugin_abi.h"

#ifndef SIZE
#define SIZE 8
#endif
#ifndef BACK
#define BACK 0
#endif

struct place {
  uint32_t x, y;
};

static int is_pit(const struct place* at) { return BACK && at->x == DEPTH - 1 && at->y == 0; }

static void reset(const void* model, uint64_t seed, void* state) {}

static int32_t status(const void* model, const void* state) {
  return ((const struct place*)state)->x == DEPTH;
}

static size_t legal(const void* model, const void* state, int32_t refinement,
                    lockstep_action* out) {
  for (uint32_t command = 0; command < 2 + BACK; ++command) {
    out[command] = (lockstep_action){command, 1};
  }
  return is_pit(state) ? 0 : 2 + BACK;
}

static uint64_t execute(const void* model, void* state, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  struct place* at = state;
#ifdef STOP
  static int saw_the_end;
  saw_the_end |= at->x == DEPTH - 1;
  if (saw_the_end && at->x == STOP && remove("stop") == 0) raise(SIGINT);
#endif
  if (is_pit(at) || action->command >= 2 + BACK) return 0;
  *at = action->command == 2 ? (struct place){0, 0}
                             : (struct place){at->x + 1, (at->y * 2 + action->command) % WIDTH};
  return 1;
}

static size_t write_values(const void* model, const void* state, int32_t hidden, char* out) {
  const struct place* at = state;
  return (size_t)sprintf(out, "{\"x\":%u,\"y\":%u}", at->x, at->y);
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"corridor\",\"commands\":[{\"name\":\"a\"},{\"name\":\"b\"},{\"name\":"
          "\"back\"}]}",
      .state_size = SIZE,
      .packed_size = SIZE,
      .key_size = SIZE,
      .max_actions = 256,
      .max_values_size = 64,
      .values_are_canonical = 1,
      .reset = reset,
      .status = status,
      .legal = legal,
      .execute = execute,
      .write_values = write_values,
  };
  return &game;
}
