/* Gives input to Wine as a keyboard and a mouse would, so that messages, polled state and
 * DirectInput all agree. */
#include "agent.h"

enum { kMouseEvent = 0, kKeyEvent = 1, kExtendedKey = 1, kKeyUp = 2, kCommandMessage = 0x111 };
enum { kButtonDown = 2, kButtonUp = 4, kMouseButtons = 3, kLeftShift = 0xA0, kRightAlt = 0xA5 };

struct Event {
  unsigned kind;
  union {
    struct {
      int x, y;
      unsigned data, flags, time;
      Word own;
    } mouse;
    struct {
      unsigned short key, scan_code;
      unsigned flags, time;
      Word own;
    } key;
  };
};

static unsigned(WINAPI* send_events)(unsigned count, const struct Event* events, int size);
static Word(WINAPI* foreground_window)(void);
static int(WINAPI* client_to_screen)(Word window, int* point);
static int(WINAPI* move_cursor)(int x, int y);
static int(WINAPI* post_message)(Word window, unsigned kind, Word first, Word second);

void find_input_functions(char* user32) {
  FIND(user32, send_events, "SendInput");
  FIND(user32, foreground_window, "GetForegroundWindow");
  FIND(user32, client_to_screen, "ClientToScreen");
  FIND(user32, move_cursor, "SetCursorPos");
  FIND(user32, post_message, "PostMessageW");
}

/* An event's time decides what is a double click. 0 leaves it to Wine. */
static unsigned event_time(void) {
  return mailbox.has_virtual_clock ? milliseconds_at(current_time()) : 0;
}

static void send_key(unsigned key, unsigned flags) {
  if ((key & kAgentExtendedKey) != 0) flags |= kExtendedKey;
  const struct Event event = {kKeyEvent,
                              {.key = {key & 255, key >> 8 & 255, flags, event_time(), 0}}};
  send_events(1, &event, sizeof event);
}

static int is_modifier(unsigned key) {
  return (key & 255) >= kLeftShift && (key & 255) <= kRightAlt;
}

/* Keys are released, the mouse moves, modifiers and other keys are pressed, and buttons change. */
static void change_input(struct AgentInput* sent, const struct AgentInput* wanted) {
  for (int at = 0; at < kAgentKeys; ++at) {
    if (sent->keys[at] != 0 && wanted->keys[at] == 0) send_key(sent->keys[at], kKeyUp);
  }
  if (wanted->has_place && (!sent->has_place || sent->x != wanted->x || sent->y != wanted->y)) {
    int point[2] = {wanted->x, wanted->y};
    client_to_screen(foreground_window(), point);
    move_cursor(point[0], point[1]);
  }
  for (int modifiers = 1; modifiers >= 0; --modifiers) {
    for (int at = 0; at < kAgentKeys; ++at) {
      if (is_modifier(wanted->keys[at]) != modifiers) continue;
      if (sent->keys[at] == 0 && wanted->keys[at] != 0) send_key(wanted->keys[at], 0);
      sent->keys[at] = wanted->keys[at];
    }
  }
  for (int button = 0; button < kMouseButtons; ++button) {
    if (((sent->buttons ^ wanted->buttons) >> button & 1) == 0) continue;
    const unsigned flags = ((wanted->buttons >> button & 1) != 0 ? kButtonDown : kButtonUp)
                           << 2 * button;
    const struct Event event = {kMouseEvent, {.mouse = {0, 0, 0, flags, event_time(), 0}}};
    send_events(1, &event, sizeof event);
  }
  sent->buttons = wanted->buttons;
  sent->has_place = wanted->has_place;
  sent->x = wanted->x;
  sent->y = wanted->y;
}

void send_input(void) {
  if (send_events == 0) return;
  if (mailbox.is_copy) {
    mailbox.is_copy = 0;
    discard_input_messages();
    change_input(&mailbox.sent_by_other, &mailbox.sent);
    discard_input_messages();
  }
  change_input(&mailbox.sent, &mailbox.wanted);
}

void send_menu_command(void) {
  const Word window = mailbox.menu_command != 0 ? foreground_window() : 0;
  if (window == 0) return;
  post_message(window, kCommandMessage, mailbox.menu_command, 0);
  mailbox.menu_command = 0;
}
