/* What Lockstep and its library within DOSBox share. It lies at a fixed address in DOSBox's
 * process, so a copy of the process has a copy of it. */
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): C includes this too.

#define LOCKSTEP_DOS_MAILBOX 0x200000000000

/* The guest's helper reports by making a folder of this name. */
#define LOCKSTEP_DOS_SIGNAL "~SIGNAL"

/* DOSBox has no symbols, so the helper puts these in the guest's registers, and the library looks
 * for them in DOSBox's variables. */
#define LOCKSTEP_DOS_EBP_MARK 0x4C0C5731
#define LOCKSTEP_DOS_ESI_MARK 0x57E95732
#define LOCKSTEP_DOS_FS_MARK 0x1357
#define LOCKSTEP_DOS_GS_MARK 0x2468
#define LOCKSTEP_DOS_CR0_MARK 0x13560010
#define LOCKSTEP_DOS_CR3_MARK 0x0ABCD000

/* DOSBox is told to divide the mouse's motion by this, so that a place can be within its pixel. */
#define LOCKSTEP_DOS_MOUSE_STEPS 10

struct DosInput {
  uint8_t keys[324]; /* By SDL's symbol. */
  uint8_t buttons;   /* Bit 0 is the left one, and bit 1 the right. */
  uint8_t has_x;
  uint8_t has_y;
  int16_t x;
  int16_t y;
};

struct DosScreen {
  uint64_t pixels; /* Of 32 bits each, with blue lowest. */
  uint32_t width;
  uint32_t height;
  uint32_t pitch;
};

/* The addresses are in DOSBox's process, and 0 where they were not found. */
struct DosMailbox {
  uint64_t signal_function; /* Called at each report. It is written first. */
  uint64_t ram;
  uint64_t ram_size;
  uint64_t registers;     /* 32 bits each: eax ecx edx ebx esp ebp esi edi eip. */
  uint64_t segment_bases; /* 32 bits each: es cs ss ds fs gs. */
  uint64_t selectors;     /* In the same order. */
  uint64_t selector_size;
  uint64_t cr0;
  uint64_t cr3;
  uint64_t file_changes; /* How often the guest has changed its drive. */
  uint32_t tick_rate;    /* How many reports the clock makes in a second. */
  uint32_t is_tick;      /* Whether this report is one of those, and not the helper's. */
  struct DosScreen screen;
  struct DosInput input;
};
