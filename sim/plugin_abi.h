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

/* A place in a parsed JSON text. It is never NULL, but it may be absent. */
typedef struct lockstep_json lockstep_json;

enum {
  LOCKSTEP_JSON_ABSENT = -1,
  LOCKSTEP_JSON_NULL,
  LOCKSTEP_JSON_BOOLEAN,
  LOCKSTEP_JSON_INTEGER,
  LOCKSTEP_JSON_FRACTION,
  LOCKSTEP_JSON_STRING,
  LOCKSTEP_JSON_ARRAY,
  LOCKSTEP_JSON_OBJECT
};

/* Lockstep's JSON parser. A wrong read gives a value within the bounds asked for, and Lockstep then
 * refuses the scenario with the place of the first one. C++ games have sim/json_view.h. */
typedef struct lockstep_json_reader {
  void* context;
  /* Errors call the text `name`. */
  lockstep_json* (*parse)(const struct lockstep_json_reader* reader, const char* text, size_t size,
                          const char* name);
  /* 0 once any read has gone wrong. */
  int32_t (*ok)(const struct lockstep_json_reader* reader);
  int32_t (*kind)(lockstep_json* node);
  lockstep_json* (*member)(lockstep_json* object, const char* key);
  /* The size of the array or object that `kind` says this must be; 0 if it is absent. */
  size_t (*count)(lockstep_json* node, int32_t kind);
  /* An array's element, or an object's member in the order of their keys. */
  lockstep_json* (*child)(lockstep_json* node, size_t index);
  const char* (*key)(lockstep_json* member);
  int64_t (*integer)(lockstep_json* node, int64_t low, int64_t high);
  int32_t (*boolean)(lockstep_json* node);
  /* It ends in a zero byte. `size` may be NULL. */
  const char* (*string)(lockstep_json* node, size_t* size);
  /* The index of this string among `names`. */
  size_t (*choice)(lockstep_json* node, const char* const* names, size_t count);
  /* Refuses any other member. */
  void (*allow_only)(lockstep_json* object, const char* const* keys, size_t count);
  /* Refuses the scenario because of what stands here. */
  void (*fail)(lockstep_json* node, const char* message);
} lockstep_json_reader;

/* One file of media that is a folder. A zero byte follows its content. */
typedef struct lockstep_media_file {
  const char* path; /* within the folder, with / between its parts */
  const uint8_t* bytes;
  size_t size;
} lockstep_media_file;

/* Valid only during `load` or `list_scenarios`, as is all that it leads to. */
typedef struct lockstep_scenario {
  const char* name; /* one of the game's scenarios, or the path of a scenario file */
  const char* text; /* that file as UTF-8; NULL if there is none or it is not text */
  size_t text_size;
  const uint8_t* media; /* the user's copy of the original, if the description asks for a file */
  size_t media_size;

  const uint8_t* bytes; /* the scenario file exactly as it is stored, or NULL */
  size_t bytes_size;
  const lockstep_media_file* files; /* if the description asks for a folder; sorted by path */
  size_t file_count;
  const lockstep_json_reader* json;
} lockstep_scenario;

/* How many bytes `pack_used` wrote to each of its two places. */
typedef struct lockstep_used_size {
  size_t key;
  size_t unkeyed;
} lockstep_used_size;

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

  /* Optional. Writes the names of more scenarios, one a line, from the media in `source`. Each is
   * loaded only when it is asked for. Returns 0 after writing a reason to `error`. */
  int32_t (*list_scenarios)(const lockstep_scenario* source, const lockstep_text_sink* names,
                            const lockstep_text_sink* error);

  /* Optional, for a game with too many actions to list. Gives up to `max_actions` of a running
   * state's legal actions, chosen by `seed` alone, and returns how many. `legal` may then list only
   * some, or be NULL, and no traversal is complete. */
  size_t (*sample_actions)(const void* model, const void* state, uint64_t seed,
                           lockstep_action* actions);

  /* Optional as a pair, for a state with much spare capacity: a packed form that leaves out what is
   * not in use. It has up to `key_size` bytes at `key` and the rest of `packed_size` at `unkeyed`.
   * `unpack_used` must find the end of each from its content, since anything may follow. The
   * `state` that it fills is zeroed or holds another state. */
  lockstep_used_size (*pack_used)(const void* model, const void* state, uint8_t* key,
                                  uint8_t* unkeyed);
  int32_t (*unpack_used)(const void* model, const uint8_t* key, const uint8_t* unkeyed,
                         void* state);
} lockstep_game;

/* The result must stay valid while the plug-in is loaded. */
__attribute__((visibility("default"))) const lockstep_game* lockstep_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
