/* The game of table.h as a C plug-in. */
#include "test/verdicts/table.h"

#include <stdio.h>

#include "sim/plugin_abi.h"

typedef struct {
  int32_t at, score;
} State;

static const Room* room_of(const void* table, const void* state) {
  return room_at(table, ((const State*)state)->at);
}

static void* load(const lockstep_scenario* scenario, const lockstep_text_sink* error) {
  Table* table = malloc(sizeof *table);
  read_table(table);
  return table;
}

static void unload(void* table) { free_table(table); }

static void reset(const void* table, uint64_t seed, void* state) {
  ((State*)state)->score = first_score(table);
}

static int32_t status(const void* table, const void* state) {
  return room_of(table, state)->status;
}

static void reached(const void* table, const void* state, uint64_t* bits) {
  *bits = room_of(table, state)->reached;
}

static void broken(const void* table, const void* state, uint64_t* bits) {
  *bits = room_of(table, state)->broken;
}

static size_t legal(const void* table, const void* state, int32_t refinement,
                    lockstep_action* actions) {
  size_t count = 0;
  for (uint32_t command = 0; command < kCommands; ++command) {
    if (room_of(table, state)->moves[command].listed) {
      actions[count++] = (lockstep_action){.command = command, .hold = 1};
    }
  }
  return count;
}

static uint64_t execute(const void* table, void* bytes, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  State* state = bytes;
  const Move* move = &room_of(table, state)->moves[action->command];
  if (move->to < 0) {
    if (has_fault(table, "refusal_writes")) ++state->score;
    return 0;
  }
  const lockstep_event bell = {.type = 0, .fields = {move->pitch}};
  for (int rung = 0; events && rung < move->bells; ++rung) events->emit(events->context, &bell);
  play(table, action->command, &state->at, &state->score);
  return move->ticks;
}

static size_t write_values(const void* table, const void* bytes, int32_t with_hidden, char* out) {
  const State* state = bytes;
  return sprintf(out, "{\"at\":%d,\"score\":%d,\"wait\":0}", state->at, state->score);
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description = "{" TABLE_DESCRIPTION ",\"unkeyed\":[\"/score\"]}",
      .state_size = sizeof(State),
      .packed_size = sizeof(State),
      .key_size = sizeof(int32_t),
      .max_actions = kCommands,
      .max_values_size = 64,
      .load = load,
      .unload = unload,
      .reset = reset,
      .status = status,
      .legal = legal,
      .execute = execute,
      .write_values = write_values,
      .reached = reached,
      .broken = broken,
  };
  return &game;
}
