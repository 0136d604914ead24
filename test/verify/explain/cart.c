/* A cart that speeds up while it is pushed, unless its hidden axle is hot. Macros plant faults. */
#include <stdio.h>

#include "sim/plugin_abi.h"

#ifndef THRUST
#define THRUST 2
#endif
#ifndef FRICTION
#define FRICTION 1
#endif
#ifndef TOO_HOT
#define TOO_HOT 20
#endif

struct cart {
  int32_t x;
  int32_t speed;
  int32_t heat;
  int32_t tracks[32]; /* More than debug registers can watch. */
};

static inline __attribute__((always_inline)) void push(struct cart* cart) { cart->speed += THRUST; }

static void rub(struct cart* cart) { cart->heat += FRICTION; }

static int is_hot(int32_t heat) { return heat >= TOO_HOT; }

static void roll(struct cart* cart) {
  if (!is_hot(cart->heat)) push(cart);
  cart->x += cart->speed;
  for (int at = 0; at < 32; at += 4) cart->tracks[at] += 1;
}

static void reset(const void* model, uint64_t seed, void* state) {}

static size_t legal(const void* model, const void* state, int32_t level, lockstep_action* actions) {
  actions[0] = (lockstep_action){.command = 0, .hold = 1};
  return 1;
}

static uint64_t execute(const void* model, void* state, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  rub(state);
  roll(state);
  return 1;
}

static size_t write_values(const void* model, const void* state, int32_t with_hidden, char* out) {
  const struct cart* cart = state;
  const char* const form =
      with_hidden ? "{\"speed\":%d,\"x\":%d,\"heat\":%d}" : "{\"speed\":%d,\"x\":%d}";
  return (size_t)sprintf(out, form, cart->speed, cart->x, cart->heat);
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"cart\",\"scenarios\":[\"track\"],\"hidden\":[\"/heat\"],\"commands\":"
          "[{\"name\":\"push\",\"args\":[{\"name\":\"ticks\",\"type\":\"hold\"}]}]}",
      .state_size = sizeof(struct cart),
      .packed_size = sizeof(struct cart),
      .key_size = sizeof(struct cart),
      .max_actions = 1,
      .max_values_size = 100,
      .reset = reset,
      .legal = legal,
      .execute = execute,
      .write_values = write_values,
  };
  return &game;
}
