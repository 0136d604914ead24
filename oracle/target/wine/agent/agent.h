/* The agent is a library that is preloaded into Wine's process, and runs as Windows code there. It
 * links with nothing, and declares the little of Windows that it needs. */
#ifndef LOCKSTEP_ORACLE_TARGET_WINE_AGENT_AGENT_H
#define LOCKSTEP_ORACLE_TARGET_WINE_AGENT_AGENT_H

#include "mailbox.h"

#ifdef __x86_64__
#define WINAPI __attribute__((ms_abi))
#else
#define WINAPI __attribute__((stdcall))
#endif
/* Lockstep finds these by name. */
#define EXPORTED __attribute__((visibility("default"), noinline, used))
/* The body of a function at which Lockstep has a breakpoint: endbr, which it need not step over. */
#define STOP_HERE() __asm__ volatile(".byte 0xF3, 0x0F, 0x1E, 0xFA" ::: "memory")

#pragma GCC visibility push(hidden)

typedef unsigned long Word;      /* a pointer or a handle */
typedef unsigned long long Time; /* in units of 100 ns, since the program began */

enum { kMillisecond = 10000, kWaitTimeout = 258 };
#define NEVER (~(Time)0)
#define INFINITE 0xFFFFFFFFU

extern struct AgentMailbox mailbox;

/* modules.c */
int is_main_thread(void);
int is_same(const char* a, const char* b);
/* Null if the module does not export it, or passes it on to another. */
void* find_export(char* module, const char* name);
/* Makes the function jump to its replacement, whoever calls it. */
void replace_export(char* module, const char* name, void* replacement);
/* Makes the module call the replacement, and returns what it called before. */
void* replace_import(char* module, const char* name, void* replacement);
#define FIND(module, function, name) (*(void**)&(function) = find_export(module, name))
#define WRAP(module, real, name, wrapper) (*(void**)&(real) = replace_import(module, name, wrapper))

/* clock.c */
void hook_clock(const char* name, char* module);
Time current_time(void);
unsigned milliseconds_at(Time time);
/* Lets time pass up to `end`, or to the first multimedia timer before it. False if neither comes.
 */
int pass_time(Time end);
/* When a wait of that length from now ends, or NEVER if it has to be a real one. */
Time end_of_wait(Time length, int awaits_objects);

/* messages.c */
void hook_messages(char* user32);
void discard_input_messages(void);

/* input.c */
void find_input_functions(char* user32);
void send_input(void);
void send_menu_command(void);

#pragma GCC visibility pop

#endif
