/* A counter in four rooms. If FAULTY, it crashes in the second and miscounts in the third. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/plugin_abi.h"

static void* load(const lockstep_scenario* scenario, const lockstep_text_sink* error) {
  static char rooms[] = "01234";
  return &rooms[scenario->name[4] - '0'];
}

static void reset(const void* model, uint64_t seed, void* state) {}

static size_t legal(const void* model, const void* state, int32_t level, lockstep_action* out) {
  out[0] = (lockstep_action){0, 1};
  return 1;
}

static uint64_t execute(const void* model, void* state, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  const char room = *(const char*)model;
  if (FAULTY && room == '2') abort();
  *(uint32_t*)state += FAULTY && room == '3' ? 2 : 1;
  return 1;
}

static size_t values(const void* model, const void* state, int32_t hidden, char* out) {
  return (size_t)sprintf(out, "{\"count\":%u}", *(const uint32_t*)state);
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"rooms\",\"commands\":[{\"name\":\"count\"}],"
          "\"scenarios\":[\"room1\",\"room2\",\"room3\",\"room4\"]}",
      .state_size = 4,
      .max_actions = 1,
      .max_values_size = 32,
      .load = load,
      .reset = reset,
      .legal = legal,
      .execute = execute,
      .write_values = values,
  };
  return &game;
}
