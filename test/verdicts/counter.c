/* A counter that is won at GOAL. Macros choose its rules. With RULES it is instead the library
 * that a LINKED or LOADS_RULES game takes its rule from. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "sim/plugin_abi.h"

#ifndef GOAL
#define GOAL 3
#endif
#ifndef NEXT
#define NEXT n + 1
#endif
#ifndef TICKS
#define TICKS 1
#endif

#ifdef READS_RULES
static int32_t next_count(int32_t n) {
  int last = 0;
  FILE* file = fopen("last.txt", "r");
  if (fscanf(file, "%d", &last) != 1) last = 0;
  fclose(file);
  return n < last ? n + 1 : n;
}
#elif defined(LOADS_RULES)
static int32_t next_count(int32_t n) {
  int32_t (*rule)(int32_t);
  *(void**)&rule = dlsym(dlopen("./librules.so", RTLD_NOW), "next_count");
  return rule(n);
}
#elif defined(LINKED)
int32_t next_count(int32_t n);
#else
int32_t next_count(int32_t n) { return NEXT; }
#endif

#ifndef RULES
static void reset(const void* model, uint64_t seed, void* state) {}

static int32_t status(const void* model, const void* state) {
  return *(const int32_t*)state == GOAL ? LOCKSTEP_WON : LOCKSTEP_RUNNING;
}

static size_t legal(const void* model, const void* state, int32_t refinement,
                    lockstep_action* actions) {
  actions[0] = (lockstep_action){.command = 0, .hold = 1};
  return 1;
}

static uint64_t execute(const void* model, void* state, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  int32_t* n = state;
#ifdef LOOP_AT
  while (*n == LOOP_AT) usleep(1000);
#endif
  if (TICKS > 0) *n = next_count(*n);
  return TICKS;
}

static size_t write_values(const void* model, const void* state, int32_t with_hidden, char* out) {
  return (size_t)sprintf(out, "{\"n\":%d}", *(const int32_t*)state);
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description = "{\"game\":\"counter\",\"commands\":[{\"name\":\"go\"}]}",
      .state_size = 4,
      .packed_size = 4,
      .key_size = 4,
      .max_actions = 1,
      .max_values_size = 32,
      .reset = reset,
      .status = status,
      .legal = legal,
      .execute = execute,
      .write_values = write_values,
  };
  return &game;
}
#endif
