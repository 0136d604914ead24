/* The rules, behind Lockstep's C interface. sim/plugin_abi.h says what each function must do. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/plugin_abi.h"

/* With no `pack` function, these bytes are the packed form: leave no padding between them, and put
 * the unkeyed fields last. */
typedef struct state {
  uint32_t rng; /* Hidden: decides play, but is never compared. */
  int8_t x, y;
  uint8_t health;
  uint8_t items;  /* A bit each for KEY and COIN. */
  uint32_t steps; /* Unkeyed: compared, but never decides play. */
} state;

/* Each enum follows the order of its list in the description. */
enum { MOVE };
enum { NORTH, EAST, SOUTH, WEST, DIRECTIONS };
enum { PICKUP, HURT };
enum { KEY, COIN, EXIT };
enum { OUTSIDE_WALLS };

static const char description[] =
    "{\"game\": \"@NAME@\", \"build\": \"1\", \"scenarios\": [\"level1\"],"
    " \"commands\": [{\"name\": \"move\", \"args\": [{\"name\": \"direction\","
    "   \"type\": \"choice\", \"of\": [\"north\", \"east\", \"south\", \"west\"]}]}],"
    " \"events\": [{\"name\": \"pickup\", \"fields\": [{\"name\": \"item\","
    "   \"type\": \"choice\", \"of\": [\"key\", \"coin\"]}]},"
    "   {\"name\": \"hurt\", \"fields\": [{\"name\": \"health\"}]}],"
    " \"content\": [\"key\", \"coin\", \"exit\"],"
    " \"stages\": [{\"name\": \"search\", \"goal\": \"key\"},"
    "   {\"name\": \"escape\", \"goal\": \"exit\"}],"
    " \"invariants\": [\"outside_walls\"],"
    " \"hidden\": [\"/rng\"], \"unkeyed\": [\"/steps\"], \"refinements\": 1}";

enum { WIDTH = 9, HEIGHT = 5, MAX_VALUES_SIZE = 128 };
static const char map[HEIGHT][WIDTH + 1] = {
    "#########", /* ^ spikes */
    "#..^.k#$#", /* k key, $ coin */
    "#.###.#.#", /* */
    "#.....D.#", /* D door */
    "#######E#", /* E exit */
};
static const int8_t step_x[DIRECTIONS] = {0, 1, 0, -1};
static const int8_t step_y[DIRECTIONS] = {-1, 0, 1, 0};

static char tile(unsigned x, unsigned y) { return x < WIDTH && y < HEIGHT ? map[y][x] : '#'; }

static int holds(const state* s, int item) { return s->items >> item & 1; }

static int can_move(const state* s, int direction) {
  const char ahead = tile(s->x + step_x[direction], s->y + step_y[direction]);
  return ahead != '#' && (ahead != 'D' || holds(s, KEY));
}

/* The rand() of Microsoft C. */
static unsigned roll(state* s) {
  s->rng = s->rng * 214013u + 2531011u;
  return s->rng >> 16 & 0x7FFF;
}

static void emit(const lockstep_event_sink* events, uint32_t type, int32_t field) {
  const lockstep_event event = {type, {field}};
  if (events != NULL) events->emit(events->context, &event);
}

static void pick_up(state* s, int item, const lockstep_event_sink* events) {
  if (!holds(s, item)) emit(events, PICKUP, item);
  s->items |= 1 << item;
}

static void reset(const void* model, uint64_t seed, void* room) {
  *(state*)room = (state){.rng = (uint32_t)seed, .x = 1, .y = 1, .health = 2};
}

static int32_t status(const void* model, const void* bytes) {
  const state* s = bytes;
  if (s->health == 0) return LOCKSTEP_LOST;
  return tile(s->x, s->y) == 'E' ? LOCKSTEP_WON : LOCKSTEP_RUNNING;
}

static size_t legal(const void* model, const void* bytes, int32_t refinement,
                    lockstep_action* actions) {
  size_t count = 0;
  for (int direction = 0; direction < DIRECTIONS; ++direction) {
    if (can_move(bytes, direction)) actions[count++] = (lockstep_action){MOVE, 1, {direction}};
  }
  return count;
}

static uint64_t execute(const void* model, void* bytes, const lockstep_action* action,
                        const lockstep_event_sink* events) {
  state* s = bytes;
  const int direction = action->args[0];
  if (!can_move(s, direction)) return 0;
  s->x += step_x[direction];
  s->y += step_y[direction];
  ++s->steps;
  const char here = tile(s->x, s->y);
  if (here == 'k') pick_up(s, KEY, events);
  if (here == '$') pick_up(s, COIN, events);
  if (here == '^' && roll(s) % 3 == 0) emit(events, HURT, --s->health);
  return 1;
}

static size_t write_values(const void* model, const void* bytes, int32_t with_hidden, char* out) {
  const state* s = bytes;
  char hidden[24] = "";
  if (with_hidden) snprintf(hidden, sizeof hidden, ",\"rng\":%" PRIu32, s->rng);
  return (size_t)snprintf(out, MAX_VALUES_SIZE,
                          "{\"x\":%d,\"y\":%d,\"health\":%d,\"has_key\":%s,\"has_coin\":%s,"
                          "\"steps\":%" PRIu32 "%s}",
                          s->x, s->y, s->health, holds(s, KEY) ? "true" : "false",
                          holds(s, COIN) ? "true" : "false", s->steps, hidden);
}

static void reached(const void* model, const void* bytes, uint64_t* bits) {
  const state* s = bytes;
  bits[0] = holds(s, KEY) << KEY | holds(s, COIN) << COIN | (tile(s->x, s->y) == 'E') << EXIT;
}

static void broken(const void* model, const void* bytes, uint64_t* bits) {
  const state* s = bytes;
  bits[0] = (tile(s->x, s->y) == '#') << OUTSIDE_WALLS;
}

/* A coarse search merges states that differ only in health and luck. */
static uint64_t coarse_key(const void* model, const void* bytes, int32_t refinement) {
  const state* s = bytes;
  return (s->items * HEIGHT + s->y) * WIDTH + s->x;
}

const lockstep_game* lockstep_plugin(void) {
  static const lockstep_game game = {
      .abi_version = LOCKSTEP_ABI_VERSION,
      .struct_size = sizeof game,
      .description = description,
      .state_size = sizeof(state),
      .packed_size = sizeof(state),
      .key_size = offsetof(state, steps),
      .max_actions = DIRECTIONS,
      .max_values_size = MAX_VALUES_SIZE,
      .reset = reset,
      .status = status,
      .legal = legal,
      .execute = execute,
      .write_values = write_values,
      .reached = reached,
      .broken = broken,
      .coarse_key = coarse_key,
  };
  return &game;
}
