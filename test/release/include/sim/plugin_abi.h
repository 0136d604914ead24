/* The interface between Lockstep and a compiled game, in plain C. Built-in games use it too.
 *
 * A plug-in exports one function, `lockstep_plugin`. C++ games get all of this from
 * sim/export_game.h. A game does no I/O: Lockstep reads its media and scenario files for it.
 *
 * A *model* is a game with one scenario loaded. It is immutable, and every function that takes one
 * may be called from many threads at once. A *state* is `state_size` bytes that Lockstep owns,
 * aligned for any type, zeroed before `reset` and `unpack`, and copied with memcpy.
 */
#ifndef LOCKSTEP_SIM_PLUGIN_ABI_H
#define LOCKSTEP_SIM_PLUGIN_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LOCKSTEP_ABI_VERSION 1
#define LOCKSTEP_MAX_ARGUMENTS 6

enum { LOCKSTEP_RUNNING = 0, LOCKSTEP_WON = 1, LOCKSTEP_LOST = 2 };

/* In place of a refinement: every legal action, as opposed to those of a coarse search. */
enum { LOCKSTEP_EXACT = -1 };

/* A command. `command` and `args` follow the order of the game's description; unused arguments
 * are 0. `hold` (at least 1) repeats the command; Lockstep does that itself around `execute`. */
typedef struct lockstep_action {
  uint32_t command;
  uint32_t hold;
  int32_t args[LOCKSTEP_MAX_ARGUMENTS];
} lockstep_action;

/* `type` and `fields` follow the order of the game's description. */
typedef struct lockstep_event {
  uint32_t type;
  int32_t fields[LOCKSTEP_MAX_ARGUMENTS];
} lockstep_event;

typedef struct lockstep_event_sink {
  void* context;
  void (*emit)(void* context, const lockstep_event* event);
} lockstep_event_sink;

/* Takes text in any number of pieces. */
typedef struct lockstep_text_sink {
  void* context;
  void (*write)(void* context, const char* text, size_t size);
} lockstep_text_sink;

/* Valid only during `load`. */
typedef struct lockstep_scenario {
  const char* name; /* one of the description's scenarios, or the path of a scenario file */
  const char* text; /* that file as UTF-8, or NULL */
  size_t text_size;
  const uint8_t* media; /* the user's copy of the original, if the description asks for it */
  size_t media_size;
} lockstep_scenario;

/* Room for `capacity` successors, in parallel arrays. `capacity` is at least `max_actions`. */
typedef struct lockstep_successors {
  size_t capacity;
  size_t count;      /* set by `expand` */
  uint8_t* packed;   /* `packed_size` bytes each */
  uint32_t* parents; /* the parent's index in the batch */
  uint32_t* choices; /* the action's index in the parent's `legal` list */
  uint8_t* statuses;
} lockstep_successors;

typedef struct lockstep_game {
  uint32_t abi_version; /* LOCKSTEP_ABI_VERSION */
  uint32_t struct_size; /* sizeof(lockstep_game), so that later versions can add members */

  const char* description; /* JSON: name, scenarios, commands, events and more */
  size_t state_size;
  size_t packed_size;
  size_t key_size;        /* the leading packed bytes that decide the future; the rest is unkeyed */
  size_t max_actions;     /* the most that `legal` lists */
  size_t max_values_size; /* the most that `write_values` writes */
  uint32_t values_are_canonical; /* nonzero spares Lockstep from sorting and checking them */

  /* Optional. Returns the model, or NULL after writing the reason to `error`. */
  void* (*load)(const lockstep_scenario* scenario, const lockstep_text_sink* error);
  void (*unload)(void* model);
  /* Optional. A JSON object whose keys replace the description's for this scenario. */
  void (*describe)(const void* model, const lockstep_text_sink* out);

  void (*reset)(const void* model, uint64_t seed, void* state);
  /* Optional: without it the game is always running. */
  int32_t (*status)(const void* model, const void* state);
  /* Lists a running state's actions in a stable order, and returns how many. `refinement` is
   * LOCKSTEP_EXACT, or below the description's "refinements". */
  size_t (*legal)(const void* model, const void* state, int32_t refinement,
                  lockstep_action* actions);
  /* Runs one action on a running state, ignoring `hold`, and returns the ticks that it took.
   * Refuses by returning 0 with the state unchanged. `events` may be NULL. */
  uint64_t (*execute)(const void* model, void* state, const lockstep_action* action,
                      const lockstep_event_sink* events);
  /* Writes the values as a JSON object and returns its size. Hidden fields only on request. */
  size_t (*write_values)(const void* model, const void* state, int32_t with_hidden, char* out);

  /* Optional as a pair: without them the state's own bytes are the packed form, so its padding
   * must stay zero. `unpack` returns 0 if no state packs to these bytes. */
  void (*pack)(const void* model, const void* state, uint8_t* packed);
  int32_t (*unpack)(const void* model, const uint8_t* packed, void* state);

  /* Optional. Set bit i (bit i % 64 of word i / 64) for the i-th content id that the state has
   * reached, or the i-th invariant that it breaks. The words arrive zeroed. */
  void (*reached)(const void* model, const void* state, uint64_t* bits);
  void (*broken)(const void* model, const void* state, uint64_t* bits);

  /* Optional. States with one coarse key are merged by a coarse search. */
  uint64_t (*coarse_key)(const void* model, const void* state, int32_t refinement);
  /* Optional. One bit for each of the first 64 commands that has a legal action now. */
  uint64_t (*legal_commands)(const void* model, const void* state);

  /* Optional, for speed: the successors of a batch of packed running states, by parent and then by
   * action, with holds applied. Returns how many parents it finished before `out` filled up. */
  size_t (*expand)(const void* model, const uint8_t* parents, size_t count, int32_t refinement,
                   lockstep_successors* out);
} lockstep_game;

/* The result must stay valid while the plug-in is loaded. */
__attribute__((visibility("default"))) const lockstep_game* lockstep_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
