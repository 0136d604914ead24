/* The C library's clocks, sleeps and timed waits, in virtual time. */
#include "preload.h"

struct timeb {
  long seconds;
  unsigned short milliseconds;
  short zone;
  short is_summer;
};
struct descriptor_set {
  long words[128 / sizeof(long)];
};

int sem_trywait(void* semaphore);

enum { kInvalid = 22, kTimedOut = 110, kAbsolute = 1 };

/* A short wait paces a game. A long one is for a reply from elsewhere, and must really wait. */
static const Time kLongestVirtualWait = 250LL * kMillisecond;
static const Time kFirstDate = 1000000000LL * kSecond;

/* What a clock shows when the program begins. */
static Time origin_of(int clock) {
  const int is_date = clock == kRealtimeClock || clock == 5 || clock == 8 || clock == 11;
  if (clock < 0 || clock == 2 || clock == 3) return 0; /* Processor time. */
  const unsigned seed = (unsigned)(clock_seed() ^ clock_seed() >> 32);
  const Time fraction = (Time)(seed * 7919U % 1000000U) * kMicrosecond;
  return fraction + (is_date ? kFirstDate + (Time)(seed % 1000000000U) * kSecond
                             : (Time)(1000U + seed % 100000U) * kSecond);
}

static Time read_clock(int clock) {
  if (is_virtual()) return origin_of(clock) + look_at_clock();
  struct timespec time = {0, 0};
  REAL(clock_gettime)(clock, &time);
  return join_time(&time);
}

static int sleep_for(Time length) {
  if (is_virtual()) return wait_until(look_at_clock() + length, NULL, NULL);
  const struct timespec time = split_time(length);
  return REAL(nanosleep)(&time, NULL);
}

static int fail_with(int error) {
  *__errno_location() = error;
  return -1;
}

static int is_valid(const struct timespec* time) {
  return time->seconds >= 0 && time->nanoseconds >= 0 && time->nanoseconds < kSecond;
}

int clock_gettime(int clock, struct timespec* time) {
  if (!is_virtual()) return REAL(clock_gettime)(clock, time);
  *time = split_time(read_clock(clock));
  return 0;
}

EXPORT int timespec_get(struct timespec* time, int base) {
  return base == 1 && clock_gettime(kRealtimeClock, time) == 0;
}

EXPORT int gettimeofday(struct timeval* time, int zone[2]) {
  const struct timespec now = split_time(read_clock(kRealtimeClock));
  if (time != NULL) *time = (struct timeval){now.seconds, now.nanoseconds / kMicrosecond};
  if (zone != NULL) zone[0] = zone[1] = 0;
  return 0;
}

EXPORT long time(long* copy) {
  const long seconds = split_time(read_clock(kRealtimeClock)).seconds;
  if (copy != NULL) *copy = seconds;
  return seconds;
}

EXPORT int ftime(struct timeb* time) {
  const struct timespec now = split_time(read_clock(kRealtimeClock));
  *time = (struct timeb){now.seconds, (unsigned short)(now.nanoseconds / kMillisecond), 0, 0};
  return 0;
}

EXPORT long clock(void) {
  long rest;
  return (long)divide(read_clock(2), kMicrosecond, &rest);
}

EXPORT long times(long used[4]) {
  if (!is_virtual()) return REAL(times)(used);
  long rest;
  const long ticks = (long)divide(look_at_clock(), 10 * kMillisecond, &rest);
  for (int at = 0; used != NULL && at < 4; ++at) used[at] = at == 0 ? ticks : 0;
  return ticks;
}

int nanosleep(const struct timespec* length, struct timespec* left) {
  if (!is_virtual()) return REAL(nanosleep)(length, left);
  return is_valid(length) ? sleep_for(join_time(length)) : fail_with(kInvalid);
}

EXPORT int clock_nanosleep(int clock, int flags, const struct timespec* time,
                           struct timespec* left) {
  if (!is_virtual()) return REAL(clock_nanosleep)(clock, flags, time, left);
  if (!is_valid(time)) return kInvalid;
  if ((flags & kAbsolute) == 0) return sleep_for(join_time(time));
  return wait_until(join_time(time) - origin_of(clock), NULL, NULL);
}

EXPORT int thrd_sleep(const struct timespec* length, struct timespec* left) {
  return nanosleep(length, left);
}

EXPORT int usleep(unsigned microseconds) { return sleep_for((Time)microseconds * kMicrosecond); }

EXPORT unsigned sleep(unsigned seconds) {
  return is_virtual() ? (unsigned)sleep_for((Time)seconds * kSecond) : REAL(sleep)(seconds);
}

/* A wait on descriptors. `attempt` really waits for the time given, and gives the call's result. */
struct Wait {
  int (*attempt)(struct Wait*, Time);
  int descriptor;
  unsigned long count;
  void* subjects[3];
  const void* signals;
  struct descriptor_set asked[3];
  int result;
};

static int has_result(void* subject) {
  struct Wait* const wait = subject;
  return (wait->result = wait->attempt(wait, 0)) != 0;
}

static int wait_for(struct Wait* wait, Time length) {
  const Time deadline = look_at_clock() + length;
  if (length <= kLongestVirtualWait || wait->count == 0) {
    wait_until(deadline, has_result, wait);
  } else if ((wait->result = wait->attempt(wait, length)) == 0) {
    skip_to(deadline);
  }
  return wait->result;
}

EXPORT int ppoll(void* watched, unsigned long count, const struct timespec* length,
                 const void* signals);

static int attempt_poll(struct Wait* wait, Time length) {
  const struct timespec time = split_time(length);
  return REAL(ppoll)(wait->subjects[0], wait->count, &time, wait->signals);
}

int ppoll(void* watched, unsigned long count, const struct timespec* length, const void* signals) {
  if (!is_virtual() || length == NULL || !is_valid(length)) {
    return REAL(ppoll)(watched, count, length, signals);
  }
  struct Wait wait = {attempt_poll, 0, count, {watched}, signals};
  return wait_for(&wait, join_time(length));
}

EXPORT int poll(void* watched, unsigned long count, int milliseconds) {
  if (!is_virtual() || milliseconds <= 0) return REAL(poll)(watched, count, milliseconds);
  const struct timespec length = split_time((Time)milliseconds * kMillisecond);
  return ppoll(watched, count, &length, NULL);
}

EXPORT int __poll_chk(void* watched, unsigned long count, int milliseconds) {
  return poll(watched, count, milliseconds);
}

EXPORT int epoll_wait(int descriptor, void* events, int count, int milliseconds);

static int attempt_epoll(struct Wait* wait, Time length) {
  long rest;
  return REAL(epoll_wait)(wait->descriptor, wait->subjects[0], (int)wait->count,
                          (int)divide(length, kMillisecond, &rest));
}

int epoll_wait(int descriptor, void* events, int count, int milliseconds) {
  if (!is_virtual() || milliseconds <= 0) {
    return REAL(epoll_wait)(descriptor, events, count, milliseconds);
  }
  struct Wait wait = {attempt_epoll, descriptor, (unsigned long)count, {events}};
  return wait_for(&wait, (Time)milliseconds * kMillisecond);
}

EXPORT int pselect(int count, void* readable, void* writable, void* failed,
                   const struct timespec* length, const void* signals);

static void copy_set(void* to, const void* from, unsigned long count) {
  for (unsigned long at = 0; to != NULL && from != NULL && 8 * at < count; ++at) {
    ((char*)to)[at] = ((const char*)from)[at];
  }
}

/* Each attempt empties the sets. */
static int attempt_select(struct Wait* wait, Time length) {
  const struct timespec time = split_time(length);
  for (int at = 0; at < 3; ++at) copy_set(wait->subjects[at], &wait->asked[at], wait->count);
  return REAL(pselect)((int)wait->count, wait->subjects[0], wait->subjects[1], wait->subjects[2],
                       &time, wait->signals);
}

int pselect(int count, void* readable, void* writable, void* failed, const struct timespec* length,
            const void* signals) {
  if (!is_virtual() || length == NULL || !is_valid(length) ||
      (unsigned)count > 8 * sizeof(struct descriptor_set)) {
    return REAL(pselect)(count, readable, writable, failed, length, signals);
  }
  const int has_sets = readable != NULL || writable != NULL || failed != NULL;
  struct Wait wait = {attempt_select,
                      0,
                      has_sets ? (unsigned long)count : 0,
                      {readable, writable, failed},
                      signals};
  for (int at = 0; at < 3; ++at) copy_set(&wait.asked[at], wait.subjects[at], wait.count);
  return wait_for(&wait, join_time(length));
}

EXPORT int select(int count, void* readable, void* writable, void* failed, struct timeval* length) {
  if (!is_virtual() || length == NULL)
    return REAL(select)(count, readable, writable, failed, length);
  const struct timespec time = {length->seconds + length->microseconds / 1000000,
                                length->microseconds % 1000000 * kMicrosecond};
  const int result = pselect(count, readable, writable, failed, &time, NULL);
  if (result == 0) *length = (struct timeval){0, 0};
  return result;
}

static struct timespec real_time_in(Time length) {
  struct timespec now;
  REAL(clock_gettime)(kMonotonicClock, &now);
  return split_time(join_time(&now) + (length > 0 ? length : 0));
}

static int is_posted(void* semaphore) { return sem_trywait(semaphore) == 0; }

EXPORT int sem_clockwait(void* semaphore, int clock, const struct timespec* time) {
  if (!is_virtual() || !is_valid(time)) return REAL(sem_clockwait)(semaphore, clock, time);
  const Time deadline = join_time(time) - origin_of(clock);
  const Time length = deadline - look_at_clock();
  if (length <= kLongestVirtualWait) {
    return wait_until(deadline, is_posted, semaphore) ? 0 : fail_with(kTimedOut);
  }
  const struct timespec real = real_time_in(length);
  const int result = REAL(sem_clockwait)(semaphore, kMonotonicClock, &real);
  if (result != 0 && *__errno_location() == kTimedOut) skip_to(deadline);
  return result;
}

EXPORT int sem_timedwait(void* semaphore, const struct timespec* time) {
  return sem_clockwait(semaphore, kRealtimeClock, time);
}

int pthread_mutex_lock(void* mutex);
int pthread_mutex_unlock(void* mutex);

/* A condition cannot be looked at without waiting on it, so only the driver skips the wait. */
EXPORT int pthread_cond_clockwait(void* condition, void* mutex, int clock,
                                  const struct timespec* time) {
  if (!is_virtual() || !is_valid(time))
    return REAL(pthread_cond_clockwait)(condition, mutex, clock, time);
  const Time deadline = join_time(time) - origin_of(clock);
  const Time length = deadline - look_at_clock();
  const struct timespec real =
      real_time_in(drives_clock() && length <= kLongestVirtualWait ? 0 : length);
  const int error = REAL(pthread_cond_clockwait)(condition, mutex, kMonotonicClock, &real);
  if (error != kTimedOut) return error;
  pthread_mutex_unlock(mutex);
  skip_to(deadline);
  pthread_mutex_lock(mutex);
  return error;
}

/* The condition does not tell its clock, but the two are decades apart. */
EXPORT int pthread_cond_timedwait(void* condition, void* mutex, const struct timespec* time) {
  if (!is_virtual()) return REAL(pthread_cond_timedwait)(condition, mutex, time);
  return pthread_cond_clockwait(
      condition, mutex, join_time(time) >= kFirstDate ? kRealtimeClock : kMonotonicClock, time);
}
