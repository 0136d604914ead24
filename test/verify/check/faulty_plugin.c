/* A token on a ring, with one planted fault in each scenario but the first. */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "sim/plugin_abi.h"

// clang-format off
#define FAULTS(EACH)                                                                        \
  EACH(clock) EACH(leaky_reset) EACH(global) EACH(process_id) EACH(unpacked) EACH(unhashed) \
  EACH(undeclared) EACH(score) EACH(listed) EACH(mask) EACH(refusal) EACH(batch)
// clang-format on
#define AS_LIST_ITEM(name) ",\"" #name "\""
#define AS_ENTRY(name) #name,

static const char* const kScenarios[] = {"sound", FAULTS(AS_ENTRY)};

enum { STEP, WIND, PACKED_SIZE = 4 };

typedef struct {
  uint8_t place;
  uint8_t gear;
  uint8_t spring; /* hidden: the gear turns when it is wound up */
  uint8_t score;  /* unkeyed */
} State;

static unsigned resets;
static uint8_t global_spring;

static int has(const void* model, const char* fault) { return strcmp(model, fault) == 0; }

static void* load(const lockstep_scenario* scenario, const lockstep_text_sink* error) {
  (void)error;
  size_t at = 0;
  while (strcmp(kScenarios[at], scenario->name) != 0) ++at;
  return (void*)kScenarios[at];
}

static void unload(void* model) { (void)model; }

static void reset(const void* model, uint64_t seed, void* memory) {
  State* state = memory;
  state->place = seed % 8;
  if (has(model, "clock")) state->score = (uint8_t)time(NULL);
  if (has(model, "leaky_reset")) state->score = (uint8_t)resets++;
  global_spring = 0;
}

static size_t legal(const void* model, const void* memory, int32_t refinement,
                    lockstep_action* actions) {
  (void)model, (void)refinement;
  actions[0] = (lockstep_action){WIND, 1, {0}};
  actions[1] = (lockstep_action){STEP, 1, {1}};
  actions[2] = (lockstep_action){STEP, 1, {2}};
  return ((const State*)memory)->place % 2 == 0 ? 3 : 2;
}

static uint64_t legal_commands(const void* model, const void* memory) {
  return has(model, "mask") && ((const State*)memory)->place == 3 ? 1 : 3;
}

static uint64_t execute(const void* model, void* memory, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  (void)events;
  State* state = memory;
  if (action->command == WIND) {
    uint8_t* spring = has(model, "global") ? &global_spring : &state->spring;
    *spring = (*spring + 1) % 5;
    if (*spring == 0) state->gear = (state->gear + 1) % 3;
    return 1;
  }
  if (action->args[0] == 2 && state->place % 2 != 0) {
    if (has(model, "refusal")) state->gear = 0;
    return 0;
  }
  if (has(model, "listed") && state->place == 6 && action->args[0] == 2) return 0;
  state->place = (state->place + action->args[0]) % 8;
  if (state->place == 0 && ++state->score > 200 && has(model, "score")) state->gear = 0;
  return 2;
}

static size_t write_values(const void* model, const void* memory, int32_t with_hidden, char* out) {
  const State* state = memory;
  int size = sprintf(out, "{\"place\":%d,\"gear\":%d,\"score\":%d", state->place, state->gear,
                     state->score);
  if (with_hidden && !has(model, "unhashed")) {
    size += sprintf(out + size, ",\"%s\":%d", has(model, "undeclared") ? "coil" : "spring",
                    state->spring);
  }
  return (size_t)(size + sprintf(out + size, "}"));
}

/* Each process packs the score its own way, as it would a pointer. */
static uint8_t salt(const void* model) {
  return has(model, "process_id") ? (uint8_t)(getpid() % 251) : 0;
}

static void pack(const void* model, const void* memory, uint8_t* packed) {
  memcpy(packed, memory, PACKED_SIZE);
  if (has(model, "unpacked")) packed[offsetof(State, spring)] = 0;
  packed[offsetof(State, score)] ^= salt(model);
}

static int32_t unpack(const void* model, const uint8_t* packed, void* memory) {
  memcpy(memory, packed, PACKED_SIZE);
  ((State*)memory)->score ^= salt(model);
  return 1;
}

static size_t expand(const void* model, const uint8_t* parents, size_t count, int32_t refinement,
                     lockstep_successors* out) {
  size_t parent = 0;
  for (out->count = 0; parent < count && out->count + 3 <= out->capacity; ++parent) {
    State state;
    lockstep_action actions[3];
    unpack(model, parents + parent * PACKED_SIZE, &state);
    const size_t listed = legal(model, &state, refinement, actions);
    for (size_t choice = 0; choice < listed; ++choice, ++out->count) {
      State next = state;
      execute(model, &next, &actions[choice], NULL);
      if (has(model, "batch") && next.place == 7) next.place = 0;
      pack(model, &next, out->packed + out->count * PACKED_SIZE);
      out->parents[out->count] = (uint32_t)parent;
      out->choices[out->count] = (uint32_t)choice;
      out->statuses[out->count] = LOCKSTEP_RUNNING;
    }
  }
  return parent;
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"ring\",\"build\":\"1\",\"hidden\":[\"/spring\"],\"unkeyed\":[\"/score\"],"
          "\"commands\":[{\"name\":\"step\",\"args\":[{\"name\":\"by\",\"min\":1,\"max\":2}]},"
          "{\"name\":\"wind\"}],\"scenarios\":[\"sound\"" FAULTS(AS_LIST_ITEM) "]}",
      .state_size = sizeof(State),
      .packed_size = PACKED_SIZE,
      .key_size = offsetof(State, score),
      .max_actions = 3,
      .max_values_size = 80,
      .load = load,
      .unload = unload,
      .reset = reset,
      .legal = legal,
      .legal_commands = legal_commands,
      .execute = execute,
      .write_values = write_values,
      .pack = pack,
      .unpack = unpack,
      .expand = expand,
  };
  return &game;
}
