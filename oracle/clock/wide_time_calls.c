/* The same calls for 32-bit programs that were built with a 64-bit time_t. A time is two of those,
 * and only the low half of the second counts. */
#include "preload.h"

#ifdef __i386__

long time(long* copy);
int gettimeofday(struct timeval* time, int zone[2]);
int clock_nanosleep(int clock, int flags, const struct timespec* time, struct timespec* left);
int ppoll(void* watched, unsigned long count, const struct timespec* length, const void* signals);
int pselect(int count, void* readable, void* writable, void* failed, const struct timespec* length,
            const void* signals);
int select(int count, void* readable, void* writable, void* failed, struct timeval* length);
int sem_clockwait(void* semaphore, int clock, const struct timespec* time);
int pthread_cond_clockwait(void* condition, void* mutex, int clock, const struct timespec* time);
int pthread_cond_timedwait(void* condition, void* mutex, const struct timespec* time);

#define NARROW(type, time) \
  ((time) == NULL ? NULL : &(struct type){(long)(time)[0], (long)(time)[1]})

EXPORT int __clock_gettime64(int clock, Time time[2]) {
  struct timespec now = {0, 0};
  const int result = clock_gettime(clock, &now);
  time[0] = now.seconds;
  time[1] = now.nanoseconds;
  return result;
}

EXPORT int __gettimeofday64(Time time[2], void* zone) {
  struct timeval now;
  gettimeofday(&now, zone);
  time[0] = now.seconds;
  time[1] = now.microseconds;
  return 0;
}

EXPORT Time __time64(Time* copy) { return copy != NULL ? *copy = time(NULL) : time(NULL); }

EXPORT int __nanosleep64(const Time* length) { return nanosleep(NARROW(timespec, length), NULL); }

EXPORT int __clock_nanosleep_time64(int clock, int flags, const Time* time) {
  return clock_nanosleep(clock, flags, NARROW(timespec, time), NULL);
}

EXPORT int __ppoll64(void* watched, unsigned long count, const Time* length, const void* signals) {
  return ppoll(watched, count, NARROW(timespec, length), signals);
}

EXPORT int __pselect64(int count, void* readable, void* writable, void* failed, const Time* length,
                       const void* signals) {
  return pselect(count, readable, writable, failed, NARROW(timespec, length), signals);
}

EXPORT int __select64(int count, void* readable, void* writable, void* failed, const Time* length) {
  return select(count, readable, writable, failed, NARROW(timeval, length));
}

EXPORT int __sem_clockwait64(void* semaphore, int clock, const Time* time) {
  return sem_clockwait(semaphore, clock, NARROW(timespec, time));
}

EXPORT int __sem_timedwait64(void* semaphore, const Time* time) {
  return __sem_clockwait64(semaphore, kRealtimeClock, time);
}

EXPORT int __pthread_cond_clockwait64(void* condition, void* mutex, int clock, const Time* time) {
  return pthread_cond_clockwait(condition, mutex, clock, NARROW(timespec, time));
}

EXPORT int __pthread_cond_timedwait64(void* condition, void* mutex, const Time* time) {
  return pthread_cond_timedwait(condition, mutex, NARROW(timespec, time));
}

#endif
