/* What Lockstep and its agent inside a Windows program tell each other. The layout is the same for
 * both sizes of pointer. */
#ifndef LOCKSTEP_ORACLE_TARGET_WINE_AGENT_MAILBOX_H
#define LOCKSTEP_ORACLE_TARGET_WINE_AGENT_MAILBOX_H

enum { kAgentKeys = 128, kAgentModules = 512, kAgentExtendedKey = 1 << 16 };

struct AgentInput {
  /* For each held key, its virtual-key code, 256 times its scan code, and kAgentExtendedKey. */
  unsigned keys[kAgentKeys];
  unsigned buttons; /* left, right and middle, from bit 0 */
  unsigned has_place;
  int x, y; /* within the foreground window's client area */
};

struct AgentModule {
  unsigned long long base;
  char name[56]; /* in lower case; empty after the last */
};

struct AgentMailbox {
  unsigned long long seed;
  unsigned has_virtual_clock;
  unsigned ticks_when_idle;
  unsigned tick_length; /* the least, in units of 100 ns */
  unsigned ticks;       /* how many have begun */
  unsigned menu_command;
  unsigned is_copy; /* set when a fork takes over, while Wine's server holds `sent` of another */
  struct AgentInput wanted;
  struct AgentInput sent;
  struct AgentInput sent_by_other;
  struct AgentModule modules[kAgentModules];
};

#endif
