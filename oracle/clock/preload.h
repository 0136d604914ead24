/* What the parts of the preloaded clock share. The library is built for 64-bit and 32-bit programs
 * on machines that lack the 32-bit headers, so it declares the little of the C library that it
 * uses.
 */
#pragma once

#define EXPORT __attribute__((visibility("default")))
#define NULL ((void*)0)
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* The function that `name` would have been without this library. */
#define REAL(name)                                       \
  __extension__({                                        \
    static void* found;                                  \
    if (found == NULL) found = dlsym((void*)-1L, #name); \
    (__typeof__(&name))found;                            \
  })

typedef __SIZE_TYPE__ size_t;
typedef long long Time; /* Nanoseconds. */
struct timespec {
  long seconds;
  long nanoseconds;
};
struct timeval {
  long seconds;
  long microseconds;
};

enum { kMicrosecond = 1000, kMillisecond = 1000000, kSecond = 1000000000 };
enum { kRealtimeClock = 0, kMonotonicClock = 1 };

void* dlsym(void* handle, const char* name);
int* __errno_location(void);
int snprintf(char* text, size_t size, const char* format, ...);
long read(int descriptor, void* bytes, size_t size);
int close(int descriptor);
long syscall(long number, ...);

EXPORT int clock_gettime(int clock, struct timespec* time);
EXPORT int nanosleep(const struct timespec* length, struct timespec* left);
EXPORT int getpid(void);
EXPORT int open(const char* path, int flags, ...);
EXPORT long readlink(const char* path, char* target, size_t size);

/* False in a launcher or a debugger that has only inherited the library. */
int is_virtual(void);
unsigned long long clock_seed(void);

/* The time since the program began. Each look takes a microsecond, so that a busy wait ends. */
Time look_at_clock(void);
/* Lets this thread's clock reach `deadline`, unless `is_ready`, which may be null, says so first.
 * Returns whether it did. */
int wait_until(Time deadline, int (*is_ready)(void*), void* subject);
/* After a wait that has really taken that long. */
void skip_to(Time deadline);
/* Whether this thread sets the pace. */
int drives_clock(void);

/* Without the compiler's helper for 64-bit division, which a 32-bit build could not link. */
Time divide(Time number, unsigned divisor, long* remainder);
struct timespec split_time(Time time);
Time join_time(const struct timespec* time);
