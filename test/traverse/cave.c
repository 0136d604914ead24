/* A winding cave of SIDE by SIDE cells, walked at three ticks a cell. All its gold must be taken,
 * and the last rows lie behind a drop with no way back. With SEALED, one piece is walled in.
 * With SCALE, its coordinates are shown in fixed point. Writing the values a WRITES-th time is a
 * crash. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/plugin_abi.h"

#ifndef SIDE
#define SIDE 21
#endif

#ifndef SCALE
#define SCALE 1
#endif

struct cave {
  uint8_t cells[SIDE][SIDE];
  uint8_t x, y, wait, gold;
};

static void reset(const void* model, uint64_t seed, void* state) {
  struct cave* cave = state;
  for (int y = 0; y < SIDE; ++y) {
    for (int x = 0; x < SIDE; ++x) {
      const int is_gap = x == (y % 4 == 2 ? SIDE - 4 : 3);
      const int is_edge = x == 0 || y == 0 || x == SIDE - 1 || y == SIDE - 1;
      const int is_gold = y % 2 == 1 && (x == 1 || x == SIDE - 2) && x + y > 2;
      cave->cells[y][x] = is_edge || (y % 2 == 0 && !is_gap) ? '#' : is_gold ? '$' : ' ';
      cave->gold += cave->cells[y][x] == '$';
    }
  }
#ifdef SEALED
  cave->cells[3][2] = '#';
#endif
  cave->x = cave->y = 1;
}

static int32_t status(const void* model, const void* state) {
  return ((const struct cave*)state)->gold == 0;
}

static size_t legal(const void* model, const void* state, int32_t refinement,
                    lockstep_action* out) {
  for (int32_t way = 0; way < 4; ++way) out[way] = (lockstep_action){0, 1, {way}};
  return 4;
}

static uint64_t execute(const void* model, void* state, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  struct cave* cave = state;
  const int way = action->args[0];
  const int x = cave->x + (way == 1) - (way == 0);
  const int y = cave->y + (way == 3) - (way == 2 && cave->y != SIDE - 4);
  cave->wait = (uint8_t)((cave->wait + 1) % 3);
  if (cave->wait != 0 || cave->cells[y][x] == '#') return 1;
  cave->gold -= cave->cells[y][x] == '$';
  cave->cells[y][x] = ' ';
  cave->x = (uint8_t)x;
  cave->y = (uint8_t)y;
  return 1;
}

static size_t write_values(const void* model, const void* state, int32_t hidden, char* out) {
  const struct cave* cave = state;
#ifdef WRITES
  static int writes;
  if (++writes == WRITES) abort();
#endif
  return (size_t)sprintf(out, "{\"gold\":%d,\"hero\":{\"x\":%d,\"y\":%d},\"wait\":%d}", cave->gold,
                         cave->x * SCALE, cave->y * SCALE, cave->wait);
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"cave\",\"commands\":[{\"name\":\"walk\",\"args\":["
          "{\"name\":\"way\",\"type\":\"choice\",\"of\":[\"left\",\"right\",\"up\",\"down\"]},"
          "{\"name\":\"ticks\",\"type\":\"hold\"}]}]}",
      .state_size = sizeof(struct cave),
      .packed_size = sizeof(struct cave),
      .key_size = sizeof(struct cave),
      .max_actions = 4,
      .max_values_size = 128,
      .values_are_canonical = 1,
      .reset = reset,
      .status = status,
      .legal = legal,
      .execute = execute,
      .write_values = write_values,
  };
  return &game;
}
