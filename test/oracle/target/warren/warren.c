/* A small game, written as a port would be: with globals, a heap, a thread and a clock.
 *
 * A rabbit gathers the carrots of a warren and leaves by its door, which opens after the last
 * carrot. A fox walks to and fro. -DREORDERED changes the layout of every struct and nothing else.
 */
#define _XOPEN_SOURCE 700
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WHOLE __attribute__((noinline, noclone))

enum { WIDTH = 5, HEIGHT = 3, TICKS_A_SECOND = 35 };
enum direction { STAY, LEFT, RIGHT, UP, DOWN };
enum door_state { SHUT, OPENING, OPEN };

#ifdef REORDERED
struct place {
  int64_t y;
  int16_t x;
};
struct carrot {
  struct place at;
  unsigned char weight;
  struct carrot* next;
};
struct door {
  short timer;
  enum door_state state;
  struct place at;
};
struct animal {
  void (*think)(struct animal*);
  int eaten;
  int heading : 3;
  unsigned tired : 1;
  struct place at;
};
struct world {
  struct door door;
  struct carrot* carrots;
  char name[8];
};
#else
struct place {
  int x;
  int y;
};
struct carrot {
  struct carrot* next;
  struct place at;
  int weight;
};
struct door {
  struct place at;
  enum door_state state;
  int timer;
};
struct animal {
  struct place at;
  unsigned tired : 1;
  int heading : 2;
  int eaten;
  void (*think)(struct animal*);
};
struct world {
  char name[8];
  struct carrot* carrots;
  struct door door;
};
#endif

struct {
  enum direction direction;
} input;
struct animal animals[2];
struct animal* rabbit = &animals[0];
struct world* world;
bool is_caught;
int milliseconds;
volatile int chimes;
static int fox_waits;

static const char kWalls[HEIGHT][WIDTH + 1] = {"     ", " # # ", "     "};

static bool is_free(int x, int y) {
  return x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT && kWalls[y][x] == ' ';
}

static bool is_same(struct place a, struct place b) { return a.x == b.x && a.y == b.y; }

WHOLE void finish(int status) { exit(status); }

/* What a carrot weighs does not matter to the rules. */
WHOLE int roll(int sides) { return rand() % sides; }

WHOLE void eat(struct animal* animal) {
  for (struct carrot** link = &world->carrots; *link != NULL; link = &(*link)->next) {
    struct carrot* carrot = *link;
    if (!is_same(carrot->at, animal->at)) continue;
    *link = carrot->next;
    free(carrot);
    ++animal->eaten;
    return;
  }
}

WHOLE void hop(struct animal* animal) {
  const int x = animal->at.x + (input.direction == RIGHT) - (input.direction == LEFT);
  const int y = animal->at.y + (input.direction == DOWN) - (input.direction == UP);
  if (!is_free(x, y)) return;
  animal->at.x = x;
  animal->at.y = y;
  eat(animal);
}

WHOLE void prowl(struct animal* animal) {
  fox_waits = !fox_waits;
  animal->tired = fox_waits;
  if (fox_waits) return;
  if (!is_free(animal->at.x + animal->heading, animal->at.y)) animal->heading = -animal->heading;
  animal->at.x += animal->heading;
}

WHOLE void work_door(struct door* door) {
  if (door->state == OPENING && --door->timer == 0) door->state = OPEN;
  if (door->state == SHUT && world->carrots == NULL) {
    door->state = OPENING;
    door->timer = 3;
  }
}

WHOLE void update_world(void) {
  for (int at = 0; at < 2; ++at) animals[at].think(&animals[at]);
  work_door(&world->door);
  is_caught = is_same(animals[0].at, animals[1].at);
  if (is_caught) finish(1);
  if (world->door.state == OPEN && is_same(rabbit->at, world->door.at)) finish(0);
}

WHOLE void plant(int x, int y) {
  struct carrot* carrot = calloc(1, sizeof *carrot);
  carrot->at.x = x;
  carrot->at.y = y;
  carrot->weight = 1 + roll(100);
  carrot->next = world->carrots;
  world->carrots = carrot;
}

static void* chime(void* unused) {
  while (nanosleep(&(struct timespec){0, 100000000}, NULL) == 0) ++chimes;
  return unused;
}

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000) + time.tv_nsec / 1000000;
}

int main(void) {
  srand((unsigned)time(NULL));
  world = calloc(1, sizeof *world);
  strcpy(world->name, "burrow");
  world->door.at.x = WIDTH - 1;
  plant(2, 1);
  plant(0, 2);
  animals[0].think = hop;
  animals[1].think = prowl;
  animals[1].at.x = 3;
  animals[1].at.y = 2;
  animals[1].heading = -1;
  pthread_t clock_tower;
  pthread_create(&clock_tower, NULL, chime, NULL);
  const int64_t began = now();
  for (int64_t tick = 1;; ++tick) {
    update_world();
    while (now() - began < tick * 1000 / TICKS_A_SECOND)
      nanosleep(&(struct timespec){0, 1000000}, NULL);
    milliseconds = (int)(now() - began);
  }
}
