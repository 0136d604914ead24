/* A counter. Macros give it more description, more table entries and a fault in one step. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/plugin_abi.h"

typedef struct {
  int32_t n, score;
} State;

int amount(void);
/* The C library has a function of this name too. */
int advance(void) { return 1; }

static int recurse(volatile int depth) { return recurse(depth + 1) + depth; }

static void reset(const void* model, uint64_t seed, void* state) {}

static size_t legal(const void* model, const void* state, int32_t level, lockstep_action* actions) {
  actions[0] = (lockstep_action){0, 1};
  actions[1] = (lockstep_action){1, 1};
  return ((const State*)state)->n < 9 ? 2 : 1;
}

static uint64_t execute(const void* model, void* memory, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  State* state = memory;
  if (action->command == 0) return 1 + 0 * (state->score += SCORE);
  if (state->n >= 9) return 0;
  state->n += AMOUNT;
  if (state->n == 6) {
    FAULT;
  }
  return 1;
}

static size_t values(const void* model, const void* memory, int32_t with_hidden, char* out) {
  const State* state = memory;
  return sprintf(out, VALUES, state->n, state->score);
}

static void mark(const void* model, const void* memory, uint64_t* bits) {
  const State* state = memory;
  if (MARKED) bits[WORD] = 1;
}

static int32_t status(const void* model, const void* memory) {
  return ((const State*)memory)->score > 40 ? LOCKSTEP_LOST : LOCKSTEP_RUNNING;
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"g\",\"commands\":[{\"name\":\"wait\"},{\"name\":\"go\"}]" DESCRIBED "}",
      .state_size = sizeof(State),
      .max_actions = 2,
      .max_values_size = 80,
      .reset = reset,
      .legal = legal,
      .execute = execute,
      .write_values = values,
      ENTRIES};
  return &game;
}
