/* The rules of a game that is a table, for table.c and table.cc. table_runtime.py has the same
 * rules, and random_games.py makes the tables. The environment gives the table and the fault. */
#ifndef LOCKSTEP_TEST_VERDICTS_TABLE_H
#define LOCKSTEP_TEST_VERDICTS_TABLE_H

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TABLE_DESCRIPTION                                                                 \
  "\"game\":\"table\",\"commands\":[{\"name\":\"a\"},{\"name\":\"b\"},{\"name\":\"c\"}]," \
  "\"events\":[{\"name\":\"bell\",\"fields\":[{\"name\":\"pitch\"}]}],"                   \
  "\"content\":[\"key\",\"gem\"],\"invariants\":[\"sound\"]"

enum { kCommands = 3, kMostRooms = 16 };

typedef struct {
  int32_t to, listed, ticks, bells, pitch, faulty;
} Move;

typedef struct {
  int32_t status, reached, broken;
  Move moves[kCommands];
} Room;

typedef struct {
  const char* fault;
  uint32_t size;
  Room rooms[kMostRooms];
} Table;

static int32_t score_outside_the_state;
static int32_t steps_of_this_process;

static inline void read_table(Table* table) {
  int32_t numbers[kMostRooms * (sizeof(Room) / sizeof(int32_t))] = {0};
  size_t count = 0;
  for (char* text = getenv("TABLE"); *text != 0;) numbers[count++] = strtol(text, &text, 10);
  memcpy(table->rooms, numbers, sizeof numbers);
  table->size = count * sizeof(int32_t) / sizeof(Room);
  table->fault = getenv("FAULT");
}

static inline int has_fault(const Table* table, const char* name) {
  return strcmp(table->fault, name) == 0;
}

/* A check may change any byte of a state. */
static inline const Room* room_at(const Table* table, int32_t at) {
  return &table->rooms[(uint32_t)at % table->size];
}

static inline int32_t first_score(const Table* table) {
  if (has_fault(table, "state_outside_the_save")) score_outside_the_state = 0;
  if (has_fault(table, "reads_the_process_id")) return getpid();
  return has_fault(table, "reset_forgets") ? steps_of_this_process : 0;
}

static inline void play(const Table* table, uint32_t command, int32_t* at, int32_t* score) {
  const Move* move = &room_at(table, *at)->moves[command];
  if (move->faulty && has_fault(table, "crash")) raise(SIGSEGV);
  while (move->faulty && has_fault(table, "hang")) usleep(10000);
  if (has_fault(table, "reset_forgets")) ++steps_of_this_process;
  if (has_fault(table, "state_outside_the_save")) *score = score_outside_the_state;
  if (!has_fault(table, "state_outside_the_key") || *score % 2 == 0) *at = move->to;
  *score = ((uint32_t)*score + command + 1) % 4;
  if (has_fault(table, "state_outside_the_save")) score_outside_the_state = *score;
}

static inline void free_table(Table* table) {
  if (has_fault(table, "crash_at_exit")) raise(SIGSEGV);
  free(table);
}

#endif
