/* Virtual time. Each thread has a clock of its own, which only its own calls move, so it does not
 * depend on the machine. One thread, the main one unless that is blocked, drives: its sleeps return
 * at once. Another thread's sleep ends when the driver's clock passes its end, and the driver then
 * waits until that thread rests again. So a timer thread keeps step with the game. */
#include "preload.h"

char* getenv(const char* name);
char* strrchr(const char* text, int character);
int strcmp(const char* first, const char* second);
unsigned long long strtoull(const char* text, char** end, int base);
int gettid(void);
EXPORT int pthread_create(void* thread, const void* attributes, void* (*run)(void*), void* subject);

#ifdef __i386__
enum { kFutexCall = 240 };
#else
enum { kFutexCall = 202 };
#endif
enum { kFutexWait = 128, kFutexWake = 129 };
enum { kMostThreads = 128, kLooksBeforeTakingOver = 4 };
static const Time kLookInterval = 5LL * kMillisecond;
static const Time kLongestTurn = 50LL * kMillisecond; /* Of processor time. */

enum State { kFree, kAwake, kAsleep };
struct Thread {
  _Atomic int state;
  _Atomic int id;
  _Atomic Time time; /* When its sleep ends; or at first, when it was created. */
  void* (*run)(void*);
  void* subject;
};

static struct Thread threads[kMostThreads];
static _Atomic int threads_used;
static _Atomic Time drivers_time;
static Time* _Atomic driver; /* Names a thread by its clock, since ids change in a saved copy. */
static _Atomic int driver_id;
static _Atomic int driver_is_waiting;
static unsigned long long seed;
static enum { kUndecided, kReal, kVirtual } mode;

static THREAD_LOCAL Time own_time;
static THREAD_LOCAL struct Thread* own_thread;
static THREAD_LOCAL enum { kUnknown, kMain, kOther } own_role;
static THREAD_LOCAL int is_suspended;

Time divide(Time number, unsigned divisor, long* remainder) {
#ifdef __i386__
  const unsigned high = (unsigned)(number >> 32);
  unsigned low = (unsigned)number;
  unsigned rest = high % divisor;
  __asm__("divl %2" : "+a"(low), "+d"(rest) : "rm"(divisor));
  *remainder = (long)rest;
  return (Time)(high / divisor) << 32 | low;
#else
  *remainder = number % divisor;
  return number / divisor;
#endif
}

struct timespec split_time(Time time) {
  struct timespec parts;
  parts.seconds = (long)divide(time, kSecond, &parts.nanoseconds);
  return parts;
}

Time join_time(const struct timespec* time) {
  const Time kForever = 1LL << 32;
  return (time->seconds < kForever ? time->seconds : kForever) * kSecond + time->nanoseconds;
}

/* LOCKSTEP_CLOCK is the seed, a colon, and the real path of the program that it is meant for. */
__attribute__((constructor)) static void decide_mode(void) {
  char* setting = getenv("LOCKSTEP_CLOCK");
  char program[4096];
  const long size = REAL(readlink)("/proc/self/exe", program, sizeof program - 1);
  program[size < 0 ? 0 : size] = 0;
  if (setting != NULL) seed = strtoull(setting, &setting, 10);
  mode = setting != NULL && *setting == ':' && strcmp(setting + 1, program) == 0 ? kVirtual : kReal;
}

int is_virtual(void) {
  if (mode == kUndecided) decide_mode();
  return mode == kVirtual && !is_suspended;
}

unsigned long long clock_seed(void) { return seed; }

/* As /proc spells it: R runs, S is blocked, t is stopped by a debugger. 0 if it has gone. */
static char run_state(int id) {
  char text[128];
  const int error = *__errno_location();
  snprintf(text, sizeof text, "/proc/self/task/%d/stat", id);
  const int descriptor = REAL(open)(text, 0);
  const long size = descriptor < 0 ? 0 : read(descriptor, text, sizeof text - 1);
  if (descriptor >= 0) close(descriptor);
  *__errno_location() = error;
  text[size < 0 ? 0 : size] = 0;
  const char* const name_end = strrchr(text, ')');
  return name_end == NULL || name_end[2] == 'Z' ? 0 : name_end[2];
}

static Time processor_time(int id) {
  struct timespec time = {0, 0};
  REAL(clock_gettime)((int)(~(unsigned)id << 3 | 6), &time);
  return join_time(&time);
}

static void wait_for_change(struct Thread* thread, int state, Time longest) {
  const int error = *__errno_location();
  const struct timespec time = split_time(longest);
  syscall(kFutexCall, &thread->state, kFutexWait, state, &time);
  *__errno_location() = error;
}

static void announce(struct Thread* thread, int state) {
  thread->state = state;
  syscall(kFutexCall, &thread->state, kFutexWake, kMostThreads);
}

static int change_state(struct Thread* thread, int from, int to) {
  return __atomic_compare_exchange_n((int*)&thread->state, &from, to, 0, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}

static struct Thread* claim_thread(void) {
  for (int at = 0; at < kMostThreads; ++at) {
    if (!change_state(&threads[at], kFree, kAwake)) continue;
    threads[at].id = 0;
    if (at >= threads_used) threads_used = at + 1;
    return &threads[at];
  }
  return NULL;
}

/* Until it sleeps again, blocks, ends, or shows that it never rests. */
static void let_run(struct Thread* thread) {
  Time began = -1;
  driver_is_waiting = 1;
  for (Time pause = 100LL * kMicrosecond; thread->state == kAwake;) {
    wait_for_change(thread, kAwake, pause);
    if (pause < kLookInterval) pause *= 2;
    if (thread->state != kAwake || thread->id == 0) continue;
    const char state = run_state(thread->id);
    if (state == 0) change_state(thread, kAwake, kFree);
    if (began < 0) began = processor_time(thread->id);
    if (state == 'S' || processor_time(thread->id) - began > kLongestTurn) break;
  }
  driver_is_waiting = 0;
}

static void take_over(void) {
  driver_id = gettid();
  driver = &own_time;
}

int drives_clock(void) {
  if (own_role == kUnknown) own_role = gettid() == REAL(getpid)() ? kMain : kOther;
  if (own_role == kMain && driver != &own_time) take_over();
  return driver == &own_time;
}

static void drive_to(Time time) {
  while (1) {
    struct Thread* next = NULL;
    for (struct Thread* thread = threads; thread < threads + threads_used; ++thread) {
      if (thread->state != kAsleep || thread->time > time) continue;
      if (next == NULL || thread->time < next->time) next = thread;
    }
    if (next == NULL) break;
    drivers_time = next->time;
    if (!change_state(next, kAsleep, kAwake)) continue;
    syscall(kFutexCall, &next->state, kFutexWake, kMostThreads);
    let_run(next);
  }
  drivers_time = time;
}

void skip_to(Time deadline) {
  if (deadline > own_time) own_time = deadline;
  if (drives_clock()) drive_to(own_time);
}

Time look_at_clock(void) {
  if (!drives_clock() && drivers_time > own_time) own_time = drivers_time;
  skip_to(own_time + kMicrosecond);
  return own_time;
}

/* Only the first to wake may take over, or two could do so at once and pass each other. */
static int wakes_first(const struct Thread* own) {
  for (const struct Thread* other = threads; other < threads + threads_used; ++other) {
    const int is_earlier = other->time < own->time || (other->time == own->time && other < own);
    /* A saved copy still lists the threads that it has lost. */
    if (other->state == kAsleep && is_earlier && run_state(other->id) != 0) return 0;
  }
  return 1;
}

static int follow_driver(Time deadline, int (*is_ready)(void*), void* subject) {
  if (own_thread == NULL && (own_thread = claim_thread()) != NULL) own_thread->id = gettid();
  if (own_thread == NULL) {
    const struct timespec length = split_time(deadline - own_time);
    REAL(nanosleep)(&length, NULL);
    return 0;
  }
  own_thread->time = deadline;
  announce(own_thread, kAsleep);
  int was_ready = 0;
  Time seen = drivers_time;
  for (int looks = 0; looks < kLooksBeforeTakingOver;) {
    wait_for_change(own_thread, kAsleep, kLookInterval);
    if (own_thread->state != kAsleep) return 0;
    if (is_ready != NULL && (was_ready = is_ready(subject))) break;
    const char state = run_state(driver_id);
    const int is_blocked = state == 0 || (state == 'S' && !driver_is_waiting);
    looks = is_blocked && seen == drivers_time && wakes_first(own_thread) ? looks + 1 : 0;
    seen = drivers_time;
  }
  if (change_state(own_thread, kAsleep, kAwake) && !was_ready) take_over();
  return was_ready;
}

int wait_until(Time deadline, int (*is_ready)(void*), void* subject) {
  if (is_ready != NULL && is_ready(subject)) return 1;
  if (deadline > own_time && !drives_clock() && follow_driver(deadline, is_ready, subject))
    return 1;
  skip_to(deadline);
  return is_ready != NULL && is_ready(subject);
}

static void* run_thread(void* subject) {
  own_thread = subject;
  own_time = own_thread->time;
  own_thread->id = gettid();
  void* const result = own_thread->run(own_thread->subject);
  announce(own_thread, kFree);
  own_thread = NULL;
  return result;
}

/* The creator waits too, or the new thread would begin at a time that depends on the machine. */
int pthread_create(void* thread, const void* attributes, void* (*run)(void*), void* subject) {
  struct Thread* const created = is_virtual() ? claim_thread() : NULL;
  if (created == NULL) return REAL(pthread_create)(thread, attributes, run, subject);
  created->time = own_time;
  created->run = run;
  created->subject = subject;
  const int drives = drives_clock();
  if (drives) take_over();
  const int error = REAL(pthread_create)(thread, attributes, run_thread, created);
  if (error != 0) created->state = kFree;
  if (error == 0 && drives) let_run(created);
  return error;
}

/* For a host that runs a game within its own thread: a time in nanoseconds sets that thread's
 * virtual clock, and -1 gives it the real one. */
EXPORT void lockstep_set_clock(Time time) {
  is_suspended = time < 0;
  if (!is_virtual()) return;
  own_time = time;
  skip_to(time);
}

/* AddressSanitizer would refuse to start, since it is no longer the first library. */
EXPORT const char* __asan_default_options(void) { return "verify_asan_link_order=0"; }
