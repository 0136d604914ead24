/* A game that lists one command and samples a million more. FAULT picks what it gets wrong. */
#include <stdio.h>

#include "sim/plugin_abi.h"

enum { PLACES = 1000000 };

static void reset(const void* model, uint64_t seed, void* state) {}

static size_t legal(const void* model, const void* state, int32_t level, lockstep_action* out) {
  out[0] = (lockstep_action){0, 1};
  return 1;
}

static size_t sample(const void* model, const void* state, uint64_t seed, lockstep_action* out) {
  out[0] = (lockstep_action){0, 1};
  out[1] = (lockstep_action){1, 1, {(int32_t)(seed % (FAULT == 2 ? 2 * PLACES : PLACES))}};
  return 2;
}

static uint64_t execute(const void* model, void* state, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  const int32_t at = action->args[0];
  if (at >= PLACES) return 0;
  if (action->command == 1) *(int32_t*)state = FAULT == 1 && at % 10 == 7 ? 0 : at;
  return 1;
}

static size_t values(const void* model, const void* state, int32_t hidden, char* out) {
  return (size_t)sprintf(out, "{\"at\":%d}", *(const int32_t*)state);
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"clicks\",\"commands\":[{\"name\":\"wait\"},"
          "{\"name\":\"click\",\"args\":[{\"name\":\"at\",\"min\":0}]}]}",
      .state_size = 4,
      .max_actions = 2,
      .max_values_size = 32,
      .reset = reset,
      .legal = legal,
      .execute = execute,
      .write_values = values,
      .sample_actions = sample,
  };
  return &game;
}
