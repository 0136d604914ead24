/* A porter pushes CRATES crates about a room of SIDE by SIDE cells, on a map of 32 by 32 bytes.
 * bench/peers/crates.pml is the same game. With GOAL, crates along the bottom wall are a win, and
 * an unkeyed trail of the last moves follows the map. */
#include <stdio.h>
#include <string.h>

#include "sim/plugin_abi.h"

#ifndef SIDE
#define SIDE 6
#endif
#ifndef CRATES
#define CRATES 4
#endif

enum { WIDTH = 32, WALL = 0, FLOOR = 1, CRATE = 2 };
static const int steps[4] = {-1, 1, -WIDTH, WIDTH};

struct room {
  uint8_t map[WIDTH * WIDTH];
  uint16_t porter;
#ifdef GOAL
  uint8_t trail[22];
#endif
};

static void reset(const void* model, uint64_t seed, void* state) {
  (void)model, (void)seed;
  struct room* room = state;
  for (int y = 1; y <= SIDE; ++y) memset(&room->map[y * WIDTH + 1], FLOOR, SIDE);
  for (int crate = 0; crate < CRATES; ++crate) {
    room->map[(2 + crate / 2) * WIDTH + 2 + crate / 2 + crate % 2] = CRATE;
  }
  room->porter = WIDTH + 1;
}

static int can_go(const struct room* room, int step) {
  const uint8_t* ahead = &room->map[room->porter + step];
  return *ahead == FLOOR || (*ahead == CRATE && ahead[step] == FLOOR);
}

static size_t legal(const void* model, const void* state, int32_t refinement,
                    lockstep_action* out) {
  (void)model, (void)refinement;
  size_t count = 0;
  for (uint32_t way = 0; way < 4; ++way) {
    if (can_go(state, steps[way])) out[count++] = (lockstep_action){way, 1, {0}};
  }
  return count;
}

static uint64_t execute(const void* model, void* state, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  (void)model, (void)events;
  struct room* room = state;
  const int step = steps[action->command];
  if (!can_go(room, step)) return 0;
  room->porter = (uint16_t)(room->porter + step);
  if (room->map[room->porter] == CRATE) room->map[room->porter + step] = CRATE;
  room->map[room->porter] = FLOOR;
#ifdef GOAL
  memmove(room->trail + 1, room->trail, sizeof room->trail - 1);
  room->trail[0] = (uint8_t)action->command;
#endif
  return 1;
}

#ifdef GOAL
static int32_t status(const void* model, const void* state) {
  int home = 0;
  for (int x = 1; x <= SIDE; ++x)
    home += ((const struct room*)state)->map[SIDE * WIDTH + x] == CRATE;
  return home == CRATES;
}
#endif

static size_t write_values(const void* model, const void* state, int32_t hidden, char* out) {
  (void)model, (void)hidden;
  const struct room* room = state;
  char* end = out + sprintf(out, "{\"crates\":[");
  for (int at = 0; at < WIDTH * WIDTH; ++at) {
    if (room->map[at] == CRATE) end += sprintf(end, "%d,", at);
  }
  end += sprintf(end - 1, "],\"porter\":%d", room->porter) - 1;
#ifdef GOAL
  end += sprintf(end, ",\"trail\":\"");
  for (size_t at = 0; at < sizeof room->trail; ++at) *end++ = (char)('0' + room->trail[at]);
  *end++ = '"';
#endif
  *end++ = '}';
  return (size_t)(end - out);
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description =
          "{\"game\":\"crates\","
#ifdef GOAL
          "\"unkeyed\":[\"/trail\"],"
#endif
          "\"commands\":[{\"name\":\"left\"},{\"name\":\"right\"},{\"name\":\"up\"},{\"name\":"
          "\"down\"}]}",
      .state_size = sizeof(struct room),
      .packed_size = sizeof(struct room),
      .key_size = WIDTH * WIDTH + 2,
      .max_actions = 4,
      .max_values_size = 256,
      .values_are_canonical = 1,
      .reset = reset,
#ifdef GOAL
      .status = status,
#endif
      .legal = legal,
      .execute = execute,
      .write_values = write_values,
  };
  return &game;
}
