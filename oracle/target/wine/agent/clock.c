/* Time and randomness that depend on the seed alone. Only the main thread makes time pass. */
#include "agent.h"

enum { kSecond = 1000 * kMillisecond, kMostTimers = 32 };
/* A thread that looks at the clock this often without waiting is waiting for the clock. */
enum { kFreeLooks = 256, kTimeForALook = kMillisecond / 10 };
/* A short wait for an object paces a game. A long one is for another thread, and is real. */
enum { kLongestVirtualWait = 250 * kMillisecond };
enum { kPeriodic = 1, kSetsEvent = 0x10, kPulsesEvent = 0x20, kInvalidParameter = 11 };

/* 9 September 2001, from the start of 1601. */
static const Time kFirstDate = (11644473600ULL + 1000000000ULL) * kSecond;

struct MultimediaTimer {
  Time due, period; /* The period of a free one is 0. */
  void(WINAPI* callback)(unsigned id, unsigned message, Word own, Word, Word);
  Word own;
  unsigned flags;
};

static volatile Time now;
static Time tick_began;
static unsigned ticks_seen, looks;
static struct MultimediaTimer timers[kMostTimers];
static int is_in_timer;

static int(WINAPI* set_event)(Word event, int* before);
static int(WINAPI* pulse_event)(Word event, int* before);
static int(WINAPI* real_delay)(char alertable, const long long* timeout);
static int(WINAPI* real_wait)(unsigned count, const Word* objects, char any, char alertable,
                              const long long* timeout);

static struct MultimediaTimer* first_timer(void) {
  struct MultimediaTimer* first = 0;
  for (struct MultimediaTimer* timer = timers; timer < timers + kMostTimers; ++timer) {
    if (timer->period != 0 && (first == 0 || timer->due < first->due)) first = timer;
  }
  return is_in_timer ? 0 : first;
}

static void fire(struct MultimediaTimer* timer) {
  timer->due += timer->period;
  if ((timer->flags & kPeriodic) == 0) timer->period = 0;
  is_in_timer = 1;
  if ((timer->flags & (kSetsEvent | kPulsesEvent)) != 0) {
    ((timer->flags & kSetsEvent) != 0 ? set_event : pulse_event)((Word)timer->callback, 0);
  } else {
    timer->callback((unsigned)(timer - timers) + 1, 0, timer->own, 0, 0);
  }
  is_in_timer = 0;
}

int pass_time(Time end) {
  struct MultimediaTimer* timer = first_timer();
  const int fires = timer != 0 && timer->due <= end;
  if (!fires && end == NEVER) return 0;
  const Time until = fires ? timer->due : end;
  if (now < until) now = until;
  if (fires) fire(timer);
  return 1;
}

static void sleep_until(Time end) {
  while (now < end || (first_timer() != 0 && first_timer()->due <= end)) pass_time(end);
}

Time current_time(void) {
  while (is_main_thread() && ticks_seen != mailbox.ticks) {
    if (++ticks_seen == 1) tick_began = now;
    if (mailbox.tick_length == 0) continue;
    sleep_until(tick_began + mailbox.tick_length);
    tick_began = now;
    looks = 0;
  }
  return now;
}

static Time look_at_clock(void) {
  const Time time = current_time();
  if (is_main_thread() && ++looks > kFreeLooks) sleep_until(time + kTimeForALook);
  return now;
}

Time end_of_wait(Time length, int awaits_objects) {
  if (length == NEVER || (awaits_objects && length > kLongestVirtualWait)) return NEVER;
  if (length != 0) looks = 0;
  return (length == 0 ? look_at_clock() : current_time()) + length;
}

/* In pieces, since a 32-bit processor cannot divide so wide a number at once. */
static Time in_milliseconds(Time time) {
  Time quotient = 0;
  unsigned rest = 0;
  for (int shift = 48; shift >= 0; shift -= 16) {
    rest = rest << 16 | (unsigned short)(time >> shift);
    quotient = quotient << 16 | rest / kMillisecond;
    rest %= kMillisecond;
  }
  return quotient;
}

static unsigned short_seed(void) { return (unsigned)(mailbox.seed ^ mailbox.seed >> 32); }

/* Games also take their seeds from the milliseconds and from the time since Windows started. */
static Time uptime_at(Time time) {
  return time + (Time)(1000000U + short_seed() % 1000000000U) * kMillisecond;
}

unsigned milliseconds_at(Time time) { return (unsigned)in_milliseconds(uptime_at(time)); }

static Time WINAPI tick_count(void) { return in_milliseconds(uptime_at(look_at_clock())); }

static Time WINAPI date(void) {
  return look_at_clock() + kFirstDate + (Time)(short_seed() % 1000000000U) * kSecond +
         (Time)(short_seed() % 1000U) * kMillisecond;
}

static int WINAPI query_date(Time* result) {
  *result = date();
  return 0;
}

static int WINAPI query_counter(Time* counter, Time* frequency) {
  *counter = uptime_at(look_at_clock());
  if (frequency != 0) *frequency = kSecond;
  return 0;
}

static int WINAPI query_uptime(Time* result) { return query_counter(result, 0) == 0; }

/* A timeout is negative if it is a length, as all are that kernelbase makes. */
static Time length_of(const long long* timeout) {
  return timeout == 0 || *timeout > 0 ? NEVER : 0 - (Time)*timeout;
}

static int WINAPI delay(char alertable, const long long* timeout) {
  static const long long kNoWait = 0;
  if (!is_main_thread() || length_of(timeout) == NEVER) return real_delay(alertable, timeout);
  sleep_until(end_of_wait(length_of(timeout), 0));
  return alertable ? real_delay(alertable, &kNoWait) : 0;
}

static int WINAPI wait_for_objects(unsigned count, const Word* objects, char any, char alertable,
                                   const long long* timeout) {
  static const long long kNoWait = 0;
  if (!is_main_thread() || length_of(timeout) == 0) {
    return real_wait(count, objects, any, alertable, timeout);
  }
  int result = real_wait(count, objects, any, alertable, &kNoWait);
  if (result != kWaitTimeout) return result;
  const Time end = end_of_wait(length_of(timeout), 1);
  while (result == kWaitTimeout && now < end) {
    /* Nothing but a timer that sets one of these objects is worth moving the clock for. */
    int is_timed = end != NEVER;
    for (unsigned at = 0; at < count * kMostTimers; ++at) {
      const struct MultimediaTimer* timer = &timers[at % kMostTimers];
      is_timed |= timer->period != 0 && (Word)timer->callback == objects[at / kMostTimers];
    }
    if (!is_timed || !pass_time(end)) return real_wait(count, objects, any, alertable, timeout);
    result = real_wait(count, objects, any, alertable, &kNoWait);
  }
  return result;
}

static int WINAPI wait_for_object(Word object, char alertable, const long long* timeout) {
  return wait_for_objects(1, &object, 1, alertable, timeout);
}

static unsigned WINAPI set_timer(unsigned period, unsigned resolution, void* callback, Word own,
                                 unsigned flags) {
  (void)resolution;
  for (unsigned at = 0; period != 0 && at < kMostTimers; ++at) {
    if (timers[at].period != 0) continue;
    const Time length = (Time)period * kMillisecond;
    timers[at] = (struct MultimediaTimer){current_time() + length, length, callback, own, flags};
    return at + 1;
  }
  return 0;
}

static unsigned WINAPI kill_timer(unsigned id) {
  if (id - 1 >= kMostTimers || timers[id - 1].period == 0) return kInvalidParameter;
  timers[id - 1].period = 0;
  return 0;
}

/* SplitMix64. Other threads have their own count, so that they take nothing from the main one. */
static char WINAPI fill_with_random(unsigned char* bytes, unsigned size) {
  static unsigned long long draws[2];
  for (unsigned at = 0; at < size; ++at) {
    const int is_main = is_main_thread();
    unsigned long long word = mailbox.seed + (2 * ++draws[is_main] + is_main) * 0x9E3779B97F4A7C15;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    bytes[at] = (unsigned char)(word ^ word >> 31);
  }
  return 1;
}

/* timeGetTime, time, clock, GetLocalTime and the rest all end in one of these. */
void hook_clock(const char* name, char* module) {
  if (is_same(name, "ntdll.dll")) {
    FIND(module, set_event, "NtSetEvent");
    FIND(module, pulse_event, "NtPulseEvent");
    FIND(module, real_delay, "NtDelayExecution");
    FIND(module, real_wait, "NtWaitForMultipleObjects");
    replace_export(module, "NtQuerySystemTime", query_date);
    replace_export(module, "RtlGetSystemTimePrecise", date);
    replace_export(module, "NtQueryPerformanceCounter", query_counter);
    replace_export(module, "RtlQueryUnbiasedInterruptTime", query_uptime);
    replace_export(module, "NtGetTickCount", tick_count);
  } else if (is_same(name, "kernelbase.dll") || is_same(name, "kernel32.dll")) {
    replace_export(module, "GetTickCount", tick_count);
    replace_export(module, "GetTickCount64", tick_count);
    replace_import(module, "NtDelayExecution", delay);
    replace_import(module, "NtWaitForMultipleObjects", wait_for_objects);
    replace_import(module, "NtWaitForSingleObject", wait_for_object);
  } else if (is_same(name, "winmm.dll")) {
    replace_export(module, "timeSetEvent", set_timer);
    replace_export(module, "timeKillEvent", kill_timer);
  } else if (is_same(name, "advapi32.dll")) {
    replace_export(module, "SystemFunction036", fill_with_random);
  }
}
