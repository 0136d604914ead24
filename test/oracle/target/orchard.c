/* A native program for the debugger to drive. It ticks on a second thread, under a timer signal. */
#define _XOPEN_SOURCE 700
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { GROW, FELL, CRASH, QUIT, HANG, RING };

struct tree {
  struct tree* next;
  int32_t height;
};

volatile uint8_t order;
volatile int32_t ticks;
volatile int32_t earlier_runs;
volatile int32_t bells;
volatile float water = 1.5F;
struct tree* volatile trees;

static void on_alarm(int number) { (void)number; }
static void on_bell(int number) { bells += number == SIGUSR1; }

__attribute__((noinline)) void tick(int32_t height) {
  ++ticks;
  water *= 0.5F;
  if (order == GROW) {
    struct tree* tree = malloc(sizeof *tree);
    *tree = (struct tree){trees, height};
    trees = tree;
  }
  if (order == FELL && trees != NULL) trees = trees->next;
  if (order == CRASH) abort();
  if (order == QUIT) exit(7);
  if (order == RING) raise(SIGUSR1);
  while (order == HANG) pause();
}

static void* play(void* unused) {
  void (*volatile next_tick)(int32_t) = tick; /* so that the argument is really passed */
  while (unused == NULL) next_tick(0);
  return unused;
}

static void count_earlier_runs(void) {
  char path[4096];
  snprintf(path, sizeof path, "%s/.orchard", getenv("HOME"));
  FILE* file = fopen(path, "a");
  earlier_runs = (int32_t)ftell(file);
  fputc('x', file);
  fclose(file);
}

int main(void) {
  count_earlier_runs();
  puts("$chatter#00");
  fflush(stdout);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_bell}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
  pthread_t player;
  pthread_create(&player, NULL, play, NULL);
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarms, NULL);
  return pthread_join(player, NULL);
}
