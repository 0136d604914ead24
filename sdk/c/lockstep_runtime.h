/* Makes a game's own loop a Lockstep runtime, or records its play as a trace.
 *
 * This is one C99 file, which also compiles as C++, for POSIX systems and Windows. Copy it beside
 * your game. It is part of Lockstep, under the MIT licence; docs/c.md is its manual.
 *
 *     #define LOCKSTEP_IMPLEMENTATION          // in one source file only
 *     #include "lockstep_runtime.h"
 *
 *     static void values(void) { lockstep_int("x", player.x); }
 *     ...
 *     lockstep_setup setup = {.game = "mine", .values = values};
 *     LOCKSTEP_BUTTON("left", pad, PAD_LEFT);
 *     lockstep_start(&setup);
 *     srand(lockstep_seed(time(NULL)));
 *     for (;;) { pad = read_pad(); lockstep_tick(); update(); }
 *
 * With LOCKSTEP_SERVE=1 in the environment, which `exec:` sets, Lockstep plays the game. With
 * LOCKSTEP_TRACE=FILE, a person's play is written there. With neither, these calls do nothing.
 * Call them all from one thread. Strings that you declare must stay valid.
 */
#ifndef LOCKSTEP_RUNTIME_H
#define LOCKSTEP_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lockstep_setup {
  const char* game;
  /* Names the values, with the calls below. It must not change the game. */
  void (*values)(void);
  /* Optional. Starts a new game, from within lockstep_tick. Without it, Lockstep starts the program
   * again for each run. */
  void (*reset)(void);
  const char* build;     /* optional: a version */
  const char* scenarios; /* optional: their names between spaces; the first is the default */
  const char* content;   /* optional: the ids for lockstep_reached, between spaces */
  const char* hello;     /* optional: more members of the hello reply, as JSON without braces */
  int whole_state;       /* nonzero if the values decide the game's whole future */
} lockstep_setup;

/* ---- Before lockstep_start. A variable is an integer, an enum or a bool. ---- */

/* Begins a command, and returns its number. Inputs declared before any belong to "press". */
int lockstep_command(const char* name);
/* A name in the command's "buttons", which is held while any of `mask` is set in the variable. */
#define LOCKSTEP_BUTTON(name, variable, mask) \
  lockstep_button(name, &(variable), sizeof(variable), mask)
/* An argument from `min` to `max`. If it is left out it is 0, if that is in the range. */
#define LOCKSTEP_INTEGER(name, variable, min, max) \
  lockstep_integer(name, &(variable), sizeof(variable), min, max)
#define LOCKSTEP_BOOLEAN(name, variable) lockstep_boolean(name, &(variable), sizeof(variable))
/* An argument that is one of the names between spaces; the variable holds its index. */
#define LOCKSTEP_CHOICE(name, variable, names) \
  lockstep_choice(name, &(variable), sizeof(variable), names)
/* Memory that a save holds. Name all that changes in play, or nothing. Saves need `reset`. */
#define LOCKSTEP_SAVE(variable) lockstep_save(&(variable), sizeof(variable))

void lockstep_button(const char* name, void* variable, size_t size, uint64_t mask);
void lockstep_integer(const char* name, void* variable, size_t size, int64_t min, int64_t max);
void lockstep_boolean(const char* name, void* variable, size_t size);
void lockstep_choice(const char* name, void* variable, size_t size, const char* names);
void lockstep_save(void* memory, size_t size);

/* Call it before the game prints anything. If Lockstep plays, it waits for the first reset and
 * returns nonzero; the game then need not draw or wait, and its standard output goes to stderr. */
int lockstep_start(const lockstep_setup* setup);

/* ---- In the game ---- */

/* Each takes the game's own choice, and returns what the run must use: Lockstep's if it plays, and
 * otherwise the first that was given in this run, which goes into the trace. */
uint64_t lockstep_seed(uint64_t own);
const char* lockstep_scenario_name(const char* own);

/* Call it once a tick, after the game has read its input and before it acts on it, and once more
 * after the tick that ends the game. If Lockstep plays, it overwrites the input variables, and it
 * exits the program when Lockstep has finished. */
void lockstep_tick(void);
/* The same for a game of several commands: takes the player's, and returns the one to play. */
int lockstep_turn(int own_command);
/* Tells a trace that the player starts a new game. Call it before lockstep_seed. */
void lockstep_new_run(void);

/* Begins an event of the current tick. Its fields follow as values do, and then lockstep_end. */
void lockstep_begin_event(const char* type);

/* ---- In `values`, or in an event. Within a list, `name` is ignored and may be NULL. ---- */

void lockstep_int(const char* name, int64_t value);
void lockstep_uint(const char* name, uint64_t value);
void lockstep_bool(const char* name, int value);
/* NULL gives null. A byte that is not part of a UTF-8 character is read as Latin-1. */
void lockstep_string(const char* name, const char* value);
/* The protocol has no fractions, so these give a number's bits. */
void lockstep_float_bits(const char* name, float value);
void lockstep_double_bits(const char* name, double value);
void lockstep_begin_object(const char* name);
void lockstep_begin_list(const char* name);
void lockstep_end(void);

/* ---- In `values` only: what else holds of this state ---- */

void lockstep_won(void);
void lockstep_lost(void);
void lockstep_reached(const char* content_id);
void lockstep_broken(const char* invariant);
void lockstep_scene(const char* name);

#ifdef __cplusplus
}
#endif

#endif

#if defined(LOCKSTEP_IMPLEMENTATION) && !defined(LOCKSTEP_IMPLEMENTED)
#define LOCKSTEP_IMPLEMENTED
/* NOLINTBEGIN(misc-definitions-in-headers, modernize-use-nullptr) */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#define LSR_SYSTEM(call) _##call
#else
#include <unistd.h>
#define LSR_SYSTEM(call) call
#endif

enum { LSR_MAX_NAMES = 256, LSR_MAX_DEPTH = 64, LSR_MAX_LEGAL = 65536, LSR_MAX_HOLD = 1000000 };
typedef enum { LSR_OFF, LSR_SERVING, LSR_TRACING } lsr_mode;
typedef enum { LSR_BUTTON, LSR_INTEGER, LSR_BOOLEAN, LSR_CHOICE } lsr_kind;
typedef enum { LSR_REPLIED, LSR_MUST_RESET, LSR_MUST_PLAY } lsr_outcome;

/* Growing text, which ends in a NUL once anything was added. */
typedef struct {
  char* data;
  size_t size, capacity;
} lsr_text;

typedef struct {
  int command;
  lsr_kind kind;
  const char* name;
  void* variable;
  size_t size;
  int64_t min, max;
  uint64_t mask;
  const char* choices;
} lsr_input;

typedef struct {
  lockstep_setup setup;
  lsr_mode mode;
  FILE* trace;
  int requests, replies; /* descriptors */

  const char* commands[LSR_MAX_NAMES];
  lsr_input inputs[LSR_MAX_NAMES];
  int command_count, input_count;
  struct {
    void* memory;
    size_t size;
  } regions[LSR_MAX_NAMES];
  int region_count;
  char** saves; /* each is a tick, the regions, and the scenario's name */
  size_t save_count, save_capacity;

  lsr_text scenario;
  uint64_t seed, tick, sequence;
  int has_seed, has_reset, is_in_run;
  int command; /* the step that is being played, with `arguments` for `ticks_left` more ticks */
  int64_t arguments[LSR_MAX_NAMES];
  uint64_t ticks_left;

  const char* status; /* NULL while the game runs */
  lsr_text values, events, reached, broken, scene, line, word, out;
  lsr_text* target; /* where values go */
  char closers[LSR_MAX_DEPTH];
  int depth;
} lsr_state;

static lsr_state lsr;

static void lsr_fail(const char* what, const char* subject) {
  fprintf(stderr, "lockstep_runtime.h: %s%s\n", what, subject ? subject : "");
  exit(EXIT_FAILURE);
}

static void* lsr_resize(void* memory, size_t size) {
  void* resized = realloc(memory, size);
  if (!resized) lsr_fail("out of memory", NULL);
  return resized;
}

/* ---- Writing JSON ---- */

static void lsr_add_bytes(lsr_text* text, const char* bytes, size_t size) {
  if (text->size + size >= text->capacity) {
    text->capacity = 2 * (text->size + size) + 64;
    text->data = (char*)lsr_resize(text->data, text->capacity);
  }
  if (size) memcpy(text->data + text->size, bytes, size);
  text->size += size;
  text->data[text->size] = 0;
}

static void lsr_add(lsr_text* text, const char* more) { lsr_add_bytes(text, more, strlen(more)); }

static void lsr_set(lsr_text* text, const char* content) {
  text->size = 0;
  lsr_add(text, content);
}

static void lsr_add_unsigned(lsr_text* text, uint64_t number) {
  char digits[20];
  size_t at = sizeof digits;
  do {
    digits[--at] = (char)('0' + number % 10);
  } while (number /= 10);
  lsr_add_bytes(text, digits + at, sizeof digits - at);
}

static void lsr_add_signed(lsr_text* text, int64_t number) {
  if (number < 0) lsr_add(text, "-");
  lsr_add_unsigned(text, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

/* The size of the UTF-8 character of several bytes that starts here, or 0. */
static size_t lsr_character_size(const unsigned char* at, size_t left) {
  const size_t size = *at < 0xC2 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF5 ? 4 : 0;
  if (size == 0 || size > left) return 0;
  for (size_t i = 1; i < size; ++i) {
    if ((at[i] & 0xC0) != 0x80) return 0;
  }
  if (at[1] < (*at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80)) return 0;
  return at[1] > (*at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF) ? 0 : size;
}

static void lsr_add_quoted_bytes(lsr_text* text, const char* bytes, size_t size) {
  lsr_add(text, "\"");
  for (size_t at = 0, plain; at < size; at += plain ? plain : 1) {
    const unsigned char byte = (unsigned char)bytes[at];
    plain = byte >= 0x80 ? lsr_character_size((const unsigned char*)bytes + at, size - at)
                         : (size_t)(byte >= 0x20 && byte != '"' && byte != '\\');
    if (plain) {
      lsr_add_bytes(text, bytes + at, plain);
    } else {
      lsr_add(text, "\\u00");
      lsr_add_bytes(text, &"0123456789abcdef"[byte >> 4], 1);
      lsr_add_bytes(text, &"0123456789abcdef"[byte & 15], 1);
    }
  }
  lsr_add(text, "\"");
}

static void lsr_add_quoted(lsr_text* text, const char* string) {
  lsr_add_quoted_bytes(text, string, strlen(string));
}

static void lsr_separate(lsr_text* text) {
  if (text->size && !strchr("[{", text->data[text->size - 1])) lsr_add(text, ",");
}

static void lsr_add_key(lsr_text* text, const char* key) {
  lsr_separate(text);
  lsr_add_quoted(text, key);
  lsr_add(text, ":");
}

/* The word at `index` among words between spaces, or NULL. */
static const char* lsr_word(const char* words, int64_t index, size_t* size) {
  for (; words && *(words += strspn(words, " ")); words += *size) {
    *size = strcspn(words, " ");
    if (index-- == 0) return words;
  }
  return NULL;
}

static int64_t lsr_index_of(const char* words, const lsr_text* wanted) {
  size_t size = 0;
  for (int64_t index = 0; (words = lsr_word(words, 0, &size)) != NULL; words += size, ++index) {
    if (size == wanted->size && memcmp(words, wanted->data, size) == 0) return index;
  }
  return -1;
}

static void lsr_add_words(lsr_text* text, const char* key, const char* words) {
  size_t size = 0;
  lsr_add_key(text, key);
  lsr_add(text, "[");
  for (; (words = lsr_word(words, 0, &size)) != NULL; words += size) {
    lsr_separate(text);
    lsr_add_quoted_bytes(text, words, size);
  }
  lsr_add(text, "]");
}

static void lsr_add_list(lsr_text* text, const char* key, const lsr_text* items) {
  lsr_add_key(text, key);
  lsr_add(text, "[");
  lsr_add_bytes(text, items->data, items->size);
  lsr_add(text, "]");
}

/* ---- Reading JSON. Each function takes NULL, and gives NULL or 0 for what does not fit. ---- */

static const char* lsr_space(const char* at) { return at ? at + strspn(at, " \t\r\n") : NULL; }

static const char* lsr_after(const char* at, char mark) {
  at = lsr_space(at);
  return at && *at == mark ? lsr_space(at + 1) : NULL;
}

static const char* lsr_read_hex(const char* at, unsigned long* code) {
  char digits[5] = {0};
  if (!at || strspn(at, "0123456789abcdefABCDEF") < 4) return NULL;
  memcpy(digits, at, 4);
  *code = strtoul(digits, NULL, 16);
  return at + 4;
}

/* Takes what follows a backslash, and adds the character to lsr.word. */
static const char* lsr_read_escape(const char* at) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char* letter = *at ? strchr(letters, *at) : NULL;
  unsigned long code = letter ? (unsigned long)meanings[letter - letters] : 0, low = 0;
  at = letter ? at + 1 : *at == 'u' ? lsr_read_hex(at + 1, &code) : NULL;
  if (at && code >> 10 == 0x36) {
    at = strncmp(at, "\\u", 2) == 0 ? lsr_read_hex(at + 2, &low) : NULL;
    code = low >> 10 == 0x37 ? 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF) : 0;
  }
  if (!at || code == 0) return NULL;
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  for (int i = more; i >= 0; --i) {
    const unsigned long lead = more ? 0xFF80UL >> more : 0;
    const char byte =
        (char)((i == more ? lead | code >> 6 * i : 0x80 | (code >> 6 * i & 63)) & 255);
    lsr_add_bytes(&lsr.word, &byte, 1);
  }
  return at;
}

/* Puts the string in lsr.word, and gives what follows it. */
static const char* lsr_read_string(const char* at) {
  lsr_set(&lsr.word, "");
  if (!at || *at++ != '"') return NULL;
  while (at && *at && *at != '"') {
    if (*at == '\\') {
      at = lsr_read_escape(at + 1);
    } else {
      lsr_add_bytes(&lsr.word, at++, 1);
    }
  }
  return at && *at ? at + 1 : NULL;
}

static const char* lsr_skip_value(const char* at, int depth) {
  if (!at || depth > LSR_MAX_DEPTH) return NULL;
  if (*at == '"') return lsr_read_string(at);
  if (*at != '{' && *at != '[') {
    const size_t size = strspn(at, "+-.0123456789Eaeflnrstu");
    return size ? at + size : NULL;
  }
  const char closer = *at == '{' ? '}' : ']';
  at = lsr_space(at + 1);
  if (*at == closer) return at + 1;
  for (;;) {
    if (closer == '}') at = lsr_after(lsr_read_string(at), ':');
    at = lsr_skip_value(at, depth + 1);
    if (!lsr_after(at, ',')) return lsr_after(at, closer);
    at = lsr_after(at, ',');
  }
}

static const char* lsr_next(const char* value) { return lsr_after(lsr_skip_value(value, 0), ','); }

/* The value of the member that starts at `at`, whose key is then in lsr.word. */
static const char* lsr_value_of(const char* at) { return lsr_after(lsr_read_string(at), ':'); }

/* A member that is null counts as absent. */
static const char* lsr_member(const char* object, const char* key) {
  const char* value = lsr_value_of(lsr_after(object, '{'));
  while (value && strcmp(lsr.word.data, key) != 0) value = lsr_value_of(lsr_next(value));
  return value && strncmp(value, "null", 4) != 0 ? value : NULL;
}

static int lsr_read_unsigned(const char* at, uint64_t* number) {
  if (!at || *at < '0' || *at > '9') return 0;
  for (*number = 0; *at >= '0' && *at <= '9'; ++at) {
    const uint64_t digit = (uint64_t)(*at - '0');
    if (*number > (~(uint64_t)0 - digit) / 10) return 0;
    *number = 10 * *number + digit;
  }
  return strchr(",]} \t\r\n", *at) != NULL;
}

static int lsr_read_signed(const char* at, int64_t* number) {
  uint64_t size = 0;
  const unsigned is_negative = at && *at == '-';
  if (!at || !lsr_read_unsigned(at + is_negative, &size)) return 0;
  *number = (int64_t)(is_negative ? 0 - size : size);
  return size <= (~(uint64_t)0 >> 1) + is_negative;
}

/* ---- Values ---- */

/* Where a value goes, after its name; NULL if nobody listens. */
static lsr_text* lsr_name(const char* name) {
  if (lsr.mode == LSR_OFF) return NULL;
  if (lsr.depth == 0) lsr_fail("this is neither in `values` nor in an event: ", name);
  if (lsr.closers[lsr.depth - 1] == ']') {
    lsr_separate(lsr.target);
  } else {
    if (!name) lsr_fail("only a value in a list can do without a name", NULL);
    lsr_add_key(lsr.target, name);
  }
  return lsr.target;
}

static void lsr_open(lsr_text* text, const char* brackets) {
  if (!text) return;
  if (lsr.depth == LSR_MAX_DEPTH) lsr_fail("the values nest too deeply; add lockstep_end", NULL);
  lsr.target = text;
  lsr_add_bytes(text, brackets, 1);
  lsr.closers[lsr.depth++] = brackets[1];
}

void lockstep_begin_object(const char* name) { lsr_open(lsr_name(name), "{}"); }
void lockstep_begin_list(const char* name) { lsr_open(lsr_name(name), "[]"); }

void lockstep_end(void) {
  if (lsr.mode == LSR_OFF) return;
  if (lsr.depth <= (lsr.target == &lsr.values)) lsr_fail("one lockstep_end too many", NULL);
  lsr_add_bytes(lsr.target, &lsr.closers[--lsr.depth], 1);
}

void lockstep_begin_event(const char* type) {
  if (lsr.mode == LSR_OFF) return;
  if (lsr.depth != 0) lsr_fail("an event begins inside `values` or another event: ", type);
  lsr_separate(&lsr.events);
  lsr_open(&lsr.events, "{}");
  lockstep_string("type", type);
}

void lockstep_int(const char* name, int64_t value) {
  if (lsr_name(name)) lsr_add_signed(lsr.target, value);
}

void lockstep_uint(const char* name, uint64_t value) {
  if (lsr_name(name)) lsr_add_unsigned(lsr.target, value);
}

void lockstep_bool(const char* name, int value) {
  if (lsr_name(name)) lsr_add(lsr.target, value ? "true" : "false");
}

void lockstep_string(const char* name, const char* value) {
  if (lsr_name(name)) (value ? lsr_add_quoted : lsr_add)(lsr.target, value ? value : "null");
}

void lockstep_float_bits(const char* name, float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  lockstep_uint(name, bits);
}

void lockstep_double_bits(const char* name, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  lockstep_uint(name, bits);
}

static void lsr_mark(lsr_text* names, const char* name) {
  if (lsr.mode == LSR_OFF) return;
  if (lsr.target != &lsr.values) lsr_fail("this can be said only in `values`: ", name);
  lsr_separate(names);
  lsr_add_quoted(names, name);
}

void lockstep_reached(const char* content_id) { lsr_mark(&lsr.reached, content_id); }
void lockstep_broken(const char* invariant) { lsr_mark(&lsr.broken, invariant); }

void lockstep_scene(const char* name) {
  lsr.scene.size = 0;
  lsr_mark(&lsr.scene, name);
}

static void lsr_end_game(const char* status) {
  if (lsr.mode == LSR_OFF) return;
  if (lsr.target != &lsr.values) lsr_fail("this can be said only in `values`: ", status);
  lsr.status = status;
}

void lockstep_won(void) { lsr_end_game(lsr.status ? lsr.status : "won"); }
void lockstep_lost(void) { lsr_end_game("lost"); }

static void lsr_observe(void) {
  if (lsr.depth != 0) lsr_fail("an event lacks its lockstep_end", NULL);
  lsr.status = NULL;
  lsr.values.size = lsr.reached.size = lsr.broken.size = lsr.scene.size = 0;
  lsr_open(&lsr.values, "{}");
  lsr.setup.values();
  if (--lsr.depth != 0) lsr_fail("an object or a list in `values` lacks its lockstep_end", NULL);
  lsr_add(&lsr.values, "}");
  lsr.target = NULL;
}

static void lsr_add_snapshot(lsr_text* out) {
  lsr_add(out, "{\"ok\":true,\"tick\":");
  lsr_add_unsigned(out, lsr.tick);
  lsr_add_key(out, "values");
  lsr_add(out, lsr.values.data);
  lsr_add_key(out, "status");
  lsr_add_quoted(out, lsr.status ? lsr.status : "running");
  if (lsr.events.size) lsr_add_list(out, "events", &lsr.events);
  if (lsr.reached.size || lsr.setup.content) lsr_add_list(out, "reached", &lsr.reached);
  if (lsr.broken.size) lsr_add_list(out, "broken", &lsr.broken);
  if (lsr.scene.size) {
    lsr_add_key(out, "scene");
    lsr_add(out, lsr.scene.data);
  }
  lsr_add(out, "}\n");
  lsr.events.size = 0;
}

/* ---- Inputs ---- */

static void lsr_require_room(int count, const char* name) {
  if (lsr.setup.game) lsr_fail("declare this before lockstep_start: ", name);
  if (count == LSR_MAX_NAMES) lsr_fail("there are too many declarations, at ", name);
}

int lockstep_command(const char* name) {
  lsr_require_room(lsr.command_count, name);
  lsr.commands[lsr.command_count] = name;
  return lsr.command_count++;
}

static void lsr_declare(lsr_input input) {
  lsr_require_room(lsr.input_count, input.name);
  if (input.size > 8 || (input.size & (input.size - 1))) lsr_fail("no integer: ", input.name);
  const uint64_t all = ~(uint64_t)0 >> (64 - 8 * input.size), most = all >> (input.min < 0);
  if (input.min > input.max || (input.max > 0 && (uint64_t)input.max > most) ||
      (input.min < 0 && (uint64_t)~input.min > most) || input.mask > all ||
      (input.kind == LSR_BUTTON && input.mask == 0)) {
    lsr_fail("the range or mask does not fit the variable of ", input.name);
  }
  input.command = lsr.command_count ? lsr.command_count - 1 : lockstep_command("press");
  lsr.inputs[lsr.input_count++] = input;
}

void lockstep_button(const char* name, void* variable, size_t size, uint64_t mask) {
  const lsr_input input = {0, LSR_BUTTON, name, variable, size, 0, 1, mask, NULL};
  lsr_declare(input);
}

void lockstep_integer(const char* name, void* variable, size_t size, int64_t min, int64_t max) {
  const lsr_input input = {0, LSR_INTEGER, name, variable, size, min, max, 0, NULL};
  lsr_declare(input);
}

void lockstep_boolean(const char* name, void* variable, size_t size) {
  const lsr_input input = {0, LSR_BOOLEAN, name, variable, size, 0, 1, 0, NULL};
  lsr_declare(input);
}

void lockstep_choice(const char* name, void* variable, size_t size, const char* names) {
  lsr_input input = {0, LSR_CHOICE, name, variable, size, 0, -1, 0, names};
  for (size_t length; lsr_word(names, input.max + 1, &length);) ++input.max;
  lsr_declare(input);
}

void lockstep_save(void* memory, size_t size) {
  lsr_require_room(lsr.region_count, "a save's memory");
  lsr.regions[lsr.region_count].memory = memory;
  lsr.regions[lsr.region_count++].size = size;
}

/* Where a variable's bytes lie within a 64-bit number. */
static char* lsr_low_bytes(uint64_t* number, size_t size) {
  const uint64_t one = 1;
  return (char*)number + (*(const char*)&one ? 0 : sizeof one - size);
}

static uint64_t lsr_load(const lsr_input* input) {
  uint64_t bits = 0;
  memcpy(lsr_low_bytes(&bits, input->size), input->variable, input->size);
  return bits;
}

static int64_t lsr_take_input(const lsr_input* input) {
  const uint64_t bits = lsr_load(input);
  const uint64_t sign = input->min < 0 ? (uint64_t)1 << (8 * input->size - 1) : 0;
  if (input->kind == LSR_BUTTON) return (bits & input->mask) != 0;
  return (int64_t)((bits ^ sign) - sign);
}

static void lsr_give_input(const lsr_input* input, int64_t value) {
  uint64_t bits = (uint64_t)value;
  if (input->kind == LSR_BUTTON) bits = (lsr_load(input) & ~input->mask) | bits * input->mask;
  memcpy(input->variable, lsr_low_bytes(&bits, input->size), input->size);
}

#define LSR_EACH_INPUT(i, of)               \
  for (int i = 0; i < lsr.input_count; ++i) \
    if (lsr.inputs[i].command == (of))

static int lsr_has_buttons(int command) {
  LSR_EACH_INPUT(i, command) {
    if (lsr.inputs[i].kind == LSR_BUTTON) return 1;
  }
  return 0;
}

static void lsr_add_command(lsr_text* out, int command, const int64_t* arguments) {
  lsr_add_key(out, "command");
  lsr_add_quoted(out, lsr.commands[command]);
  lsr_add(out, ",\"args\":{");
  if (lsr_has_buttons(command)) {
    lsr_add(out, "\"buttons\":[");
    LSR_EACH_INPUT(i, command) {
      if (lsr.inputs[i].kind != LSR_BUTTON || !arguments[i]) continue;
      lsr_separate(out);
      lsr_add_quoted(out, lsr.inputs[i].name);
    }
    lsr_add(out, "]");
  }
  LSR_EACH_INPUT(i, command) {
    size_t size = 0;
    const char* choice = lsr_word(lsr.inputs[i].choices, arguments[i], &size);
    if (lsr.inputs[i].kind == LSR_BUTTON) continue;
    lsr_add_key(out, lsr.inputs[i].name);
    if (choice) {
      lsr_add_quoted_bytes(out, choice, size);
    } else if (lsr.inputs[i].kind == LSR_BOOLEAN) {
      lsr_add(out, arguments[i] ? "true" : "false");
    } else {
      lsr_add_signed(out, arguments[i]);
    }
  }
  lsr_add(out, "}}");
}

/* How many forms a command has, or some number above LSR_MAX_LEGAL. */
static uint64_t lsr_count_forms(int command) {
  uint64_t count = 1;
  LSR_EACH_INPUT(i, command) {
    const uint64_t span = (uint64_t)lsr.inputs[i].max - (uint64_t)lsr.inputs[i].min;
    count *= span + 1;
    if (span >= LSR_MAX_LEGAL || count > LSR_MAX_LEGAL) return LSR_MAX_LEGAL + 1;
  }
  return count;
}

static int lsr_can_list(void) {
  uint64_t count = 0;
  for (int command = 0; command < lsr.command_count; ++command) count += lsr_count_forms(command);
  return count <= LSR_MAX_LEGAL;
}

/* The input of the step's command that lsr.word names, or -1. */
static int lsr_find_input(int is_button) {
  LSR_EACH_INPUT(i, lsr.command) {
    const lsr_input* input = &lsr.inputs[i];
    if ((input->kind == LSR_BUTTON) == is_button && !strcmp(input->name, lsr.word.data)) return i;
  }
  return -1;
}

static int lsr_read_argument(int i, const char* value) {
  const lsr_input* input = &lsr.inputs[i];
  int64_t* argument = &lsr.arguments[i];
  if (input->kind == LSR_BOOLEAN) {
    *argument = strncmp(value, "true", 4) == 0;
    return *argument || strncmp(value, "false", 5) == 0;
  }
  if (input->kind == LSR_INTEGER) return lsr_read_signed(value, argument);
  return lsr_read_string(value) && (*argument = lsr_index_of(input->choices, &lsr.word)) >= 0;
}

/* Gives NULL, or the name of the argument or button that is wrong. */
static const char* lsr_read_arguments(const char* args, uint64_t* hold) {
  memset(lsr.arguments, 0, sizeof lsr.arguments);
  if (args && *args != '{' && !lsr_after(lsr_after(args, '['), ']')) return "args";
  const char* value = lsr_value_of(lsr_after(args, '{'));
  for (; value; value = lsr_value_of(lsr_next(value))) {
    int i = lsr_find_input(0);
    if (i >= 0) {
      if (!lsr_read_argument(i, value)) return lsr.inputs[i].name;
    } else if (strcmp(lsr.word.data, "ticks") == 0) {
      if (!lsr_read_unsigned(value, hold) || *hold - 1 >= LSR_MAX_HOLD) return "ticks";
    } else if (strcmp(lsr.word.data, "buttons") == 0 && lsr_has_buttons(lsr.command)) {
      const char* item = lsr_after(value, '[');
      if (!item) return "buttons";
      for (; item && *item != ']'; item = lsr_next(item)) {
        if (!lsr_read_string(item)) return "buttons";
        i = lsr_find_input(1);
        if (i < 0) return lsr.word.data;
        lsr.arguments[i] = 1;
      }
    } else {
      return lsr.word.data;
    }
  }
  LSR_EACH_INPUT(i, lsr.command) {
    const lsr_input* input = &lsr.inputs[i];
    if (lsr.arguments[i] < input->min || lsr.arguments[i] > input->max) return input->name;
  }
  return NULL;
}

/* ---- Requests. Each adds its reply to lsr.out, unless the game must first do something. ---- */

static lsr_outcome lsr_refuse(const char* code, const char* message, const char* subject) {
  lsr_add(&lsr.out, "{\"ok\":false,\"error\":");
  lsr_add_quoted(&lsr.out, code);
  lsr_add_key(&lsr.out, "message");
  lsr_add_quoted(&lsr.out, message);
  if (subject) { /* It joins the message's string. */
    const size_t seam = --lsr.out.size;
    lsr_add_quoted(&lsr.out, subject);
    lsr.out.data[seam] = ' ';
  }
  lsr_add(&lsr.out, "}\n");
  return LSR_REPLIED;
}

static void lsr_add_hello(lsr_text* out) {
  const int is_serving = lsr.mode == LSR_SERVING;
  lsr_add(out, "{\"ok\":true,\"engine\":\"c\",\"build\":");
  lsr_add_quoted(out, lsr.setup.build ? lsr.setup.build : "1");
  lsr_add_key(out, "game");
  lsr_add_quoted(out, lsr.setup.game);
  lsr_add(out, ",\"capabilities\":[\"reset\",\"step\",\"snapshot\"");
  if (is_serving && lsr_can_list()) lsr_add(out, ",\"legal\"");
  if (is_serving && lsr.region_count) lsr_add(out, ",\"save\",\"restore\",\"drop\"");
  lsr_add(out, "]");
  lsr_add_words(out, "scenarios", lsr.setup.scenarios);
  if (lsr.setup.content) lsr_add_words(out, "content", lsr.setup.content);
  if (!lsr.setup.whole_state) lsr_add(out, ",\"whole_state\":false");
  if (is_serving) lsr_add(out, ",\"whole_steps\":true");
  if (is_serving && !lsr.setup.reset) lsr_add(out, ",\"one_run\":true");
  if (lsr.setup.hello && *lsr.setup.hello) {
    lsr_add(out, ",");
    for (const char* at = lsr.setup.hello; *at; ++at) lsr_add_bytes(out, *at == '\n' ? " " : at, 1);
  }
  lsr_add(out, "}\n");
}

static void lsr_choose_scenario(const char* name) {
  size_t size = name ? strlen(name) : 0;
  if (!name) name = lsr_word(lsr.setup.scenarios, 0, &size);
  lsr.scenario.size = 0;
  lsr_add_bytes(&lsr.scenario, name, size);
}

static lsr_outcome lsr_answer_reset(const char* request) {
  const char *seed = lsr_member(request, "seed"), *scenario = lsr_member(request, "scenario");
  uint64_t number = 0;
  if (seed && !lsr_read_unsigned(seed, &number)) return lsr_refuse("bad_request", "bad seed", NULL);
  if (scenario &&
      !(lsr_read_string(scenario) && lsr_index_of(lsr.setup.scenarios, &lsr.word) >= 0)) {
    return lsr_refuse("unknown_scenario", "the scenarios are:", lsr.setup.scenarios);
  }
  if (lsr.has_reset && !lsr.setup.reset) {
    return lsr_refuse("unsupported", "this program plays one run; start it again", NULL);
  }
  lsr_choose_scenario(scenario ? lsr.word.data : NULL);
  lsr.seed = number;
  lsr.has_seed = lsr.has_reset = 1;
  lsr.is_in_run = 0;
  return LSR_MUST_RESET;
}

static lsr_outcome lsr_answer_step(const char* request) {
  uint64_t sequence = 0, tick = 0, hold = 1;
  ++lsr.sequence;
  if (!lsr_read_unsigned(lsr_member(request, "sequence"), &sequence) || sequence != lsr.sequence ||
      !lsr_read_unsigned(lsr_member(request, "tick"), &tick) || tick != lsr.tick) {
    return lsr_refuse("bad_request", "the sequence or the tick is not the next one", NULL);
  }
  if (!lsr_read_string(lsr_member(request, "command"))) {
    return lsr_refuse("bad_request", "a step needs a command", NULL);
  }
  for (lsr.command = 0; strcmp(lsr.commands[lsr.command], lsr.word.data) != 0;) {
    if (++lsr.command < lsr.command_count) continue;
    return lsr_refuse("illegal_command", "there is no command", lsr.word.data);
  }
  const char* wrong = lsr_read_arguments(lsr_member(request, "args"), &hold);
  if (wrong) return lsr_refuse("bad_request", "unknown, missing or out of range:", wrong);
  if (lsr.status) return lsr_refuse("illegal_command", "the game is", lsr.status);
  lsr.ticks_left = hold;
  return LSR_MUST_PLAY;
}

static void lsr_answer_legal(void) {
  int64_t arguments[LSR_MAX_NAMES] = {0};
  lsr_add(&lsr.out, "{\"ok\":true,\"commands\":[");
  for (int command = 0; command < lsr.command_count && !lsr.status; ++command) {
    for (uint64_t form = 0, count = lsr_count_forms(command); form < count; ++form) {
      uint64_t rest = form;
      LSR_EACH_INPUT(i, command) {
        const uint64_t choices = (uint64_t)(lsr.inputs[i].max - lsr.inputs[i].min) + 1;
        arguments[i] = lsr.inputs[i].min + (int64_t)(rest % choices);
        rest /= choices;
      }
      lsr_separate(&lsr.out);
      lsr_add(&lsr.out, "{");
      lsr_add_command(&lsr.out, command, arguments);
    }
  }
  lsr_add(&lsr.out, "]}\n");
}

static void lsr_answer_save(void) {
  lsr_text save = {NULL, 0, 0};
  lsr_add_bytes(&save, (const char*)&lsr.tick, sizeof lsr.tick);
  for (int i = 0; i < lsr.region_count; ++i) {
    lsr_add_bytes(&save, (const char*)lsr.regions[i].memory, lsr.regions[i].size);
  }
  lsr_add(&save, lsr.scenario.data);
  if (lsr.save_count == lsr.save_capacity) {
    lsr.save_capacity = 2 * lsr.save_capacity + 16;
    lsr.saves = (char**)lsr_resize(lsr.saves, lsr.save_capacity * sizeof(char*));
  }
  lsr.saves[lsr.save_count] = (char*)lsr_resize(save.data, save.size + 1);
  lsr_add(&lsr.out, "{\"ok\":true,\"state\":\"");
  lsr_add_unsigned(&lsr.out, lsr.save_count++);
  lsr_add(&lsr.out, "\"}\n");
}

static lsr_outcome lsr_answer_about_save(const char* request, int restores) {
  uint64_t number = 0;
  if (!lsr_read_string(lsr_member(request, "state")) ||
      !lsr_read_unsigned(lsr.word.data, &number) || number >= lsr.save_count ||
      !lsr.saves[number]) {
    return lsr_refuse("bad_request", "there is no such saved state", NULL);
  }
  char* at = lsr.saves[number];
  if (!restores) {
    free(at);
    lsr.saves[number] = NULL;
    lsr_add(&lsr.out, "{\"ok\":true}\n");
    return LSR_REPLIED;
  }
  const char* scenario = at + sizeof lsr.tick;
  for (int i = 0; i < lsr.region_count; ++i) scenario += lsr.regions[i].size;
  if (strcmp(scenario, lsr.scenario.data) != 0) {
    return lsr_refuse("bad_request", "the state belongs to the scenario", scenario);
  }
  memcpy(&lsr.tick, at, sizeof lsr.tick);
  at += sizeof lsr.tick;
  for (int i = 0; i < lsr.region_count; at += lsr.regions[i++].size) {
    memcpy(lsr.regions[i].memory, at, lsr.regions[i].size);
  }
  lsr.sequence = 0;
  lsr_observe();
  lsr_add_snapshot(&lsr.out);
  return LSR_REPLIED;
}

static lsr_outcome lsr_answer(const char* request) {
  enum { kHello, kReset, kStep, kSnapshot, kLegal, kSave, kRestore, kDrop };
  const char* end = lsr_space(lsr_skip_value(lsr_space(request), 0));
  if (!end || *end || !lsr_read_string(lsr_member(request, "op"))) {
    return lsr_refuse("bad_request", "expected one JSON object with an op", NULL);
  }
  const int64_t op = lsr_index_of("hello reset step snapshot legal save restore drop", &lsr.word);
  if (op < 0 || (op == kLegal && !lsr_can_list()) || (op >= kSave && !lsr.region_count)) {
    return lsr_refuse("unsupported", "there is no request", lsr.word.data);
  }
  if (op == kReset) return lsr_answer_reset(request);
  if (op != kHello && !lsr.has_reset) return lsr_refuse("bad_request", "reset comes first", NULL);
  if (op == kStep) return lsr_answer_step(request);
  if (op >= kRestore) return lsr_answer_about_save(request, op == kRestore);
  if (op == kHello) {
    const char* protocol = lsr_member(request, "protocol");
    uint64_t version = 1;
    if (protocol && (!lsr_read_unsigned(protocol, &version) || version != 1)) {
      return lsr_refuse("unsupported", "this runtime speaks protocol 1", NULL);
    }
    lsr_add_hello(&lsr.out);
  }
  if (op == kSnapshot) lsr_add_snapshot(&lsr.out);
  if (op == kLegal) lsr_answer_legal();
  if (op == kSave) lsr_answer_save();
  return LSR_REPLIED;
}

/* ---- Serving ---- */

static void lsr_send(void) {
  for (size_t sent = 0; sent < lsr.out.size;) {
    const long size =
        (long)LSR_SYSTEM(write)(lsr.replies, lsr.out.data + sent, (unsigned)(lsr.out.size - sent));
    if (size < 0 && errno != EINTR) lsr_fail("cannot reply: ", strerror(errno));
    if (size > 0) sent += (size_t)size;
  }
  lsr.out.size = 0;
}

/* Answers requests until the game has work to do. */
static lsr_outcome lsr_serve(void) {
  for (;;) {
    lsr_send();
    char* end = lsr.line.size ? (char*)memchr(lsr.line.data, '\n', lsr.line.size) : NULL;
    if (!end) {
      char bytes[4096];
      const long size = (long)LSR_SYSTEM(read)(lsr.requests, bytes, sizeof bytes);
      if (size < 0 && errno == EINTR) continue;
      if (size <= 0 && lsr.line.size == 0) exit(EXIT_SUCCESS);
      lsr_add_bytes(&lsr.line, size > 0 ? bytes : "\n", size > 0 ? (size_t)size : 1);
      continue;
    }
    *end++ = 0;
    const lsr_outcome outcome = *lsr_space(lsr.line.data) ? lsr_answer(lsr.line.data) : LSR_REPLIED;
    lsr.line.size -= (size_t)(end - lsr.line.data);
    memmove(lsr.line.data, end, lsr.line.size + 1);
    if (outcome != LSR_REPLIED) return outcome;
  }
}

/* Takes the state in which a tick, or the start of a run, has left the game. */
static void lsr_arrive(void) {
  lsr_observe();
  if (lsr.is_in_run) {
    ++lsr.tick;
    lsr.ticks_left = lsr.status ? 0 : lsr.ticks_left - 1;
  } else {
    lsr.tick = lsr.sequence = lsr.ticks_left = lsr.events.size = 0;
    lsr.is_in_run = 1;
  }
  if (lsr.ticks_left == 0) lsr_add_snapshot(&lsr.out);
}

static int lsr_serve_turn(void) {
  lsr_arrive();
  while (lsr.ticks_left == 0 && lsr_serve() == LSR_MUST_RESET) {
    lsr.setup.reset();
    lsr_arrive();
  }
  LSR_EACH_INPUT(i, lsr.command) lsr_give_input(&lsr.inputs[i], lsr.arguments[i]);
  return lsr.command;
}

static void lsr_take_standard_streams(void) {
  lsr.requests = LSR_SYSTEM(dup)(0);
  lsr.replies = LSR_SYSTEM(dup)(1);
  if (lsr.requests < 0 || lsr.replies < 0) lsr_fail("no standard input and output", NULL);
  LSR_SYSTEM(dup2)(2, 1);
#ifdef _WIN32
  _setmode(lsr.requests, _O_BINARY);
  _setmode(lsr.replies, _O_BINARY);
#endif
}

/* ---- Tracing ---- */

/* A step is written whole and at once, so a trace is valid however the game ends. */
static void lsr_write_trace(void) {
  if (fwrite(lsr.out.data, 1, lsr.out.size, lsr.trace) != lsr.out.size || fflush(lsr.trace) != 0) {
    fprintf(stderr, "lockstep_runtime.h: the trace ends here: %s\n", strerror(errno));
    lsr.mode = LSR_OFF;
  }
  lsr.out.size = 0;
}

static void lsr_trace_turn(int command) {
  if (lsr.is_in_run && lsr.status) {
    lsr.events.size = 0;
    return;
  }
  if (lsr.is_in_run) {
    lsr_add(&lsr.out, "{\"op\":\"step\",\"sequence\":");
    lsr_add_unsigned(&lsr.out, ++lsr.sequence);
    lsr_add_key(&lsr.out, "tick");
    lsr_add_unsigned(&lsr.out, lsr.tick);
    lsr_add_command(&lsr.out, lsr.command, lsr.arguments);
    lsr_add(&lsr.out, "\n");
  } else {
    lsr_add(&lsr.out, "{\"op\":\"reset\",\"scenario\":");
    lsr_add_quoted(&lsr.out, lockstep_scenario_name(NULL));
    lsr_add_key(&lsr.out, "seed");
    lsr_add_unsigned(&lsr.out, lockstep_seed(0));
    lsr_add(&lsr.out, "}\n");
  }
  lsr.ticks_left = 1;
  lsr_arrive();
  lsr_write_trace();
  lsr.command = command;
  LSR_EACH_INPUT(i, command) lsr.arguments[i] = lsr_take_input(&lsr.inputs[i]);
}

/* ---- The game's loop ---- */

static void lsr_take_setup(const lockstep_setup* setup) {
  if (!setup->game || !setup->values) lsr_fail("the setup needs `game` and `values`", NULL);
  if (lsr.region_count && !setup->reset) lsr_fail("saves need `reset` in the setup", NULL);
  if (lsr.setup.game) lsr_fail("lockstep_start was called twice", NULL);
  if (lsr.command_count == 0) lockstep_command("press");
  size_t size = 0;
  lsr.setup = *setup;
  if (!lsr_word(setup->scenarios, 0, &size)) lsr.setup.scenarios = "default";
}

int lockstep_start(const lockstep_setup* setup) {
  const char *serves = getenv("LOCKSTEP_SERVE"), *path = getenv("LOCKSTEP_TRACE");
  lsr_take_setup(setup);
  if (serves && *serves && *serves != '0') {
    lsr.mode = LSR_SERVING;
    lsr_take_standard_streams();
    lsr_serve();
  } else if (path && *path) {
    lsr.mode = LSR_TRACING;
    lsr.trace = fopen(path, "wb");
    if (!lsr.trace) lsr_fail("cannot write LOCKSTEP_TRACE: ", path);
    lsr_add(&lsr.out, "{\"op\":\"hello\",\"protocol\":1,\"client\":\"lockstep_runtime.h\"}\n");
    lsr_add_hello(&lsr.out);
    lsr_write_trace();
  }
  return lsr.mode == LSR_SERVING;
}

uint64_t lockstep_seed(uint64_t own) {
  if (!lsr.setup.game) lsr_fail("lockstep_seed comes after lockstep_start", NULL);
  if (lsr.mode == LSR_OFF || !lsr.has_seed) lsr.seed = own;
  lsr.has_seed = 1;
  return lsr.seed;
}

const char* lockstep_scenario_name(const char* own) {
  if (!lsr.setup.game) lsr_fail("lockstep_scenario_name comes after lockstep_start", NULL);
  if (lsr.mode == LSR_OFF && own) return own;
  if (lsr.scenario.size == 0) lsr_choose_scenario(own);
  return lsr.scenario.data;
}

int lockstep_turn(int own_command) {
  if (lsr.mode == LSR_SERVING) return lsr_serve_turn();
  if (lsr.mode == LSR_OFF) return own_command;
  if (own_command < 0 || own_command >= lsr.command_count) lsr_fail("no such command", NULL);
  lsr_trace_turn(own_command);
  return own_command;
}

void lockstep_tick(void) { lockstep_turn(0); }

void lockstep_new_run(void) {
  if (lsr.mode != LSR_TRACING) return;
  lsr.is_in_run = lsr.has_seed = 0;
  lsr.scenario.size = 0;
}

/* NOLINTEND(misc-definitions-in-headers, modernize-use-nullptr) */
#endif
