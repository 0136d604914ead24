/* A game with its own loop and globals, for lockstep_runtime.h. miner.py has the same rules.
 * Arguments: `restarts` leaves reset to Lockstep; `faulty` pays too much; others are misuses. */
#include <stdio.h>
#include <string.h>

#define LOCKSTEP_IMPLEMENTATION
#include "lockstep_runtime.h"

enum { PAD_LEFT = 0x10, PAD_RIGHT = 0x8000 };

static struct {
  int x, depth, gold, goal;
  uint32_t rng;
  uint64_t seed;
} world;
static unsigned short pad;
static signed char dy;
static unsigned char hurry;
static int tool;
static const char* option = "";

static void new_game(void) {
  memset(&world, 0, sizeof world);
  world.seed = lockstep_seed(4000000007U);
  world.rng = (uint32_t)(world.seed % 65521);
  world.goal = strcmp(lockstep_scenario_name("deep"), "deep") == 0 ? 40 : 6;
}

static void values(void) {
  lockstep_begin_list("at");
  lockstep_int(NULL, world.x);
  lockstep_int(NULL, world.depth);
  if (strcmp(option, "unended") != 0) lockstep_end();
  lockstep_begin_object("purse");
  lockstep_int("gold", world.gold);
  lockstep_bool("empty", world.gold == 0);
  lockstep_begin_list("gems");
  lockstep_end();
  lockstep_end();
  lockstep_uint("rng", world.rng);
  lockstep_uint("seed", world.seed);
  lockstep_string("name", "\"Zo\xC3\xAB\"\\\n\xE9\xF0\x9F\x92\x8E\xED\xA0\x80");
  lockstep_string("friend", NULL);
  lockstep_float_bits("half", 0.5F);
  if (world.depth < 0) lockstep_reached("sky");
  if (world.gold >= world.goal) lockstep_won();
}

static void update(int digs) {
  if (digs) {
    world.rng = world.rng * 17364 % 65521 + 1;
    const int found = (int)(world.rng % 3) * tool + (strcmp(option, "faulty") == 0 && world.x == 2);
    world.gold += found;
    if (found == 0) return;
    lockstep_begin_event("found");
    lockstep_int("gold", found);
    lockstep_end();
  } else {
    world.x += (((pad & PAD_RIGHT) != 0) - ((pad & PAD_LEFT) != 0)) * (hurry ? 2 : 1);
    world.x = world.x < -3 ? -3 : world.x > 3 ? 3 : world.x;
    if (world.depth + dy >= -1 && world.depth + dy <= 1) world.depth += dy;
  }
}

int main(int argc, char** argv) {
  lockstep_setup setup;
  memset(&setup, 0, sizeof setup);
  setup.game = "miner";
  setup.values = values;
  setup.scenarios = "shallow deep";
  setup.content = "sky";
  setup.hello = "\"has_goal\":\n true";
  if (argc > 1) option = argv[1];

  const int walk = lockstep_command("press");
  LOCKSTEP_BUTTON("left", pad, PAD_LEFT);
  LOCKSTEP_BUTTON("right", pad, PAD_RIGHT);
  LOCKSTEP_INTEGER("dy", dy, -1, strcmp(option, "wide") == 0 ? 128 : 1);
  LOCKSTEP_BOOLEAN("hurry", hurry);
  const int dig = lockstep_command("dig");
  LOCKSTEP_CHOICE("tool", tool, "hands spade drill");
  if (strcmp(option, "restarts") != 0) {
    setup.reset = new_game;
    LOCKSTEP_SAVE(world);
  }
  const int is_served = lockstep_start(&setup);
  new_game();

  /* The player presses whatever the turn's number says, and starts again after 30 turns. */
  for (int turn = 0; is_served || turn < 150; ++turn) {
    if (turn == 30 && !is_served) {
      lockstep_new_run();
      new_game();
    }
    pad = (unsigned short)((turn % 3 == 0 ? PAD_LEFT : 0) | (turn % 5 < 3 ? PAD_RIGHT : 0));
    dy = (signed char)(turn / 2 % 3 - 1);
    hurry = turn % 7 == 0;
    tool = turn / 2 % 3;
    update(lockstep_turn(turn % 2 ? dig : walk) == dig);
    if (turn == 0) puts("welcome to the mine");
    fflush(stdout);
  }
  printf("gold %d\n", world.gold);
  return 0;
}
