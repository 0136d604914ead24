/* The main thread's message loop: its timers follow the virtual clock, and it ticks when it is
 * idle. Every form of user32's functions, its dialogs' loop too, goes through the imports wrapped
 * here. */
#include "agent.h"

enum {
  kQuitMessage = 0x12,
  kTimerMessage = 0x113,
  kMostWindowTimers = 128,
  kFirstThreadTimer = 0x7000
};
enum { kRemove = 1, kTimerQueue = 0x10, kInputQueues = 0x407, kAllQueues = 0x4FF };
enum { kShortestPeriod = 10 };

struct Message {
  Word window;
  unsigned kind;
  Word first, second;
  unsigned time;
  int x, y;
};

/* What a call of PeekMessage asks for. */
struct Filter {
  Word window;
  unsigned low, high, flags;
};

struct WindowTimer {
  Time due, period; /* The period of a free one is 0. */
  Word window, id, callback;
};

static struct WindowTimer window_timers[kMostWindowTimers];
static int has_just_ticked;

static int(WINAPI* is_window)(Word window);
static int(WINAPI* real_peek)(struct Message*, Word window, unsigned, unsigned, unsigned flags);
static int(WINAPI* real_get)(struct Message*, Word window, unsigned, unsigned);
static unsigned(WINAPI* real_wait)(unsigned count, const Word* objects, unsigned timeout,
                                   unsigned queues, unsigned flags);
static Word(WINAPI* real_set_timer)(Word window, Word id, unsigned, Word callback, unsigned);
static int(WINAPI* real_kill_timer)(Word window, Word id);

EXPORTED void lockstep_idle(void) { STOP_HERE(); }

static void tick(void) {
  lockstep_idle();
  current_time();
  send_input();
  has_just_ticked = 1;
}

static struct WindowTimer* find_timer(Word window, Word id) {
  for (struct WindowTimer* at = window_timers; at < window_timers + kMostWindowTimers; ++at) {
    if (at->period != 0 && at->window == window && at->id == id) return at;
  }
  return 0;
}

static Word WINAPI set_window_timer(Word window, Word id, unsigned period, Word callback,
                                    unsigned tolerance) {
  if (!is_main_thread() || (window != 0 && !is_window(window))) {
    return real_set_timer(window, id, period, callback, tolerance);
  }
  struct WindowTimer* timer = find_timer(window, id);
  for (unsigned at = 0; timer == 0 && at < kMostWindowTimers; ++at) {
    const struct WindowTimer* other = &window_timers[at];
    if (other->period != 0 && (other->window == 0 || is_window(other->window))) continue;
    timer = &window_timers[at];
    if (window == 0) id = kFirstThreadTimer + at;
  }
  if (timer == 0) return 0;
  const Time length = (Time)(period < kShortestPeriod ? kShortestPeriod : period) * kMillisecond;
  *timer = (struct WindowTimer){current_time() + length, length, window, id, callback};
  return id != 0 ? id : 1;
}

static int WINAPI kill_window_timer(Word window, Word id) {
  struct WindowTimer* timer = find_timer(window, id);
  if (timer == 0) return real_kill_timer(window, id);
  timer->period = 0;
  return 1;
}

/* The timer that is due first, of those that the filter lets through. */
static struct WindowTimer* next_timer(const struct Filter* filter) {
  const int takes_all = filter->low == 0 && filter->high == 0;
  if (!takes_all && (filter->low > kTimerMessage || filter->high < kTimerMessage)) return 0;
  if (filter->flags >> 16 != 0 && (filter->flags >> 16 & kTimerQueue) == 0) return 0;
  struct WindowTimer* next = 0;
  for (struct WindowTimer* at = window_timers; at < window_timers + kMostWindowTimers; ++at) {
    if (at->period == 0 || (filter->window != 0 && filter->window != at->window)) continue;
    if (next == 0 || at->due < next->due) next = at;
  }
  return next;
}

static int take_timer(struct Message* message, const struct Filter* filter) {
  const Time now = current_time();
  for (struct WindowTimer* timer; (timer = next_timer(filter)) != 0 && timer->due <= now;) {
    if (timer->window != 0 && !is_window(timer->window)) {
      timer->period = 0;
      continue;
    }
    *message = (struct Message){timer->window, kTimerMessage, timer->id, timer->callback, 0, 0, 0};
    while ((filter->flags & kRemove) != 0 && timer->due <= now) timer->due += timer->period;
    return 1;
  }
  return 0;
}

/* As in Windows, a timer's message comes only when there is no other. */
static int take_message(struct Message* message, const struct Filter* filter) {
  send_menu_command();
  if (!real_peek(message, filter->window, filter->low, filter->high, filter->flags) &&
      !take_timer(message, filter)) {
    return 0;
  }
  if (mailbox.has_virtual_clock) message->time = milliseconds_at(current_time());
  return 1;
}

/* Lets something happen while the thread has no message. False if only a real wait can. */
static int await_message(const struct Filter* filter, Time end) {
  if (mailbox.ticks_when_idle) {
    tick();
    return 1;
  }
  const struct WindowTimer* timer = next_timer(filter);
  if (timer != 0 && timer->due < end) end = timer->due;
  if (end != NEVER) end_of_wait(1, 0);
  return mailbox.has_virtual_clock && pass_time(end);
}

static int WINAPI peek_message(struct Message* message, Word window, unsigned low, unsigned high,
                               unsigned flags) {
  if (!is_main_thread() || message == 0) return real_peek(message, window, low, high, flags);
  const struct Filter filter = {window, low, high, flags};
  if (take_message(message, &filter)) return 1;
  /* The tick comes first, so that the game has the new input's messages before it goes on. */
  if (mailbox.ticks_when_idle && !has_just_ticked) {
    tick();
    if (take_message(message, &filter)) return 1;
  }
  has_just_ticked = 0;
  end_of_wait(0, 0);
  return 0;
}

static int WINAPI get_message(struct Message* message, Word window, unsigned low, unsigned high) {
  const int is_for_a_window = window != 0 && window != ~(Word)0;
  if (!is_main_thread() || message == 0 || (is_for_a_window && !is_window(window))) {
    return real_get(message, window, low, high);
  }
  const struct Filter filter = {window, low, high, kRemove};
  while (!take_message(message, &filter)) {
    if (!await_message(&filter, NEVER)) return real_get(message, window, low, high);
  }
  return message->kind != kQuitMessage;
}

static unsigned WINAPI wait_for_messages(unsigned count, const Word* objects, unsigned timeout,
                                         unsigned queues, unsigned flags) {
  if (!is_main_thread() || (!mailbox.has_virtual_clock && timeout != INFINITE)) {
    return real_wait(count, objects, timeout, queues, flags);
  }
  const Time end =
      end_of_wait(timeout == INFINITE ? NEVER : (Time)timeout * kMillisecond, count != 0);
  /* A wait for another thread may last any number of ticks, so it must take none. */
  if (count != 0 && end == NEVER) return real_wait(count, objects, timeout, queues, flags);
  const struct Filter filter = {0, 0, 0, (queues | 1) << 16};
  for (struct Message timer_message;;) {
    const unsigned result = real_wait(count, objects, 0, queues, flags);
    if (result != kWaitTimeout) return result;
    if (take_timer(&timer_message, &filter)) return count;
    if (current_time() >= end) return kWaitTimeout;
    if (!await_message(&filter, end)) return real_wait(count, objects, timeout, queues, flags);
  }
}

static int WINAPI wait_for_message(void) {
  return (int)wait_for_messages(0, 0, INFINITE, kAllQueues, 0) != -1;
}

void discard_input_messages(void) {
  struct Message message;
  while (real_peek(&message, 0, 0, 0, kInputQueues << 16 | kRemove)) {
  }
}

void hook_messages(char* user32) {
  FIND(user32, is_window, "IsWindow");
  WRAP(user32, real_peek, "NtUserPeekMessage", peek_message);
  WRAP(user32, real_get, "NtUserGetMessage", get_message);
  WRAP(user32, real_wait, "NtUserMsgWaitForMultipleObjectsEx", wait_for_messages);
  replace_import(user32, "NtUserWaitMessage", wait_for_message);
  if (!mailbox.has_virtual_clock) return;
  WRAP(user32, real_set_timer, "NtUserSetTimer", set_window_timer);
  WRAP(user32, real_kill_timer, "NtUserKillTimer", kill_window_timer);
}
