/* Preloaded into DOSBox 0.74. It makes time follow the emulation, gives the guest its input, and
 * finds the guest's memory and registers. It declares the little of SDL 1.2 that it uses. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../dos/mailbox.h"

#define EXPORT __attribute__((visibility("default")))
/* The function that `name` would have been without this library. */
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { kKeyDown = 2, kKeyUp, kMouseMotion, kButtonDown, kButtonUp };
enum { kLeftButton = 1, kRightButton = 3 };
enum { kVideo = 0x20, kNoSignalHandlers = 0x100000 };

struct KeyEvent {
  uint8_t type, device, is_down;
  struct {
    uint8_t scan_code;
    int32_t symbol, modifiers;
    uint16_t character;
  } key;
};
struct MotionEvent {
  uint8_t type, device, buttons;
  uint16_t x, y;
  int16_t dx, dy;
};
struct ButtonEvent {
  uint8_t type, device, button, is_down;
  uint16_t x, y;
};
struct PixelFormat {
  void* palette;
  uint8_t bits, bytes;
};
struct Surface {
  uint32_t flags;
  struct PixelFormat* format;
  int32_t width, height;
  uint16_t pitch;
  void* pixels;
};

static struct DosMailbox* const mailbox = (struct DosMailbox*)LOCKSTEP_DOS_MAILBOX;
static struct DosInput given;
static bool has_pointed;
static bool is_screen_new;
static uint32_t milliseconds;
static uint32_t start_of_machine;

__attribute__((noinline)) static void stop_here(void) { __asm__ volatile("" ::: "memory"); }

static void signal_lockstep(bool is_tick) {
  mailbox->is_tick = is_tick;
  stop_here();
}

__attribute__((constructor)) static void open_mailbox(void) {
  static bool is_open;
  if (is_open) return;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (mmap(mailbox, sizeof *mailbox, PROT_READ | PROT_WRITE, flags, -1, 0) != mailbox) abort();
  is_open = true;
  mailbox->signal_function = (uintptr_t)stop_here;
}

/* The guest's memory is the first array of the size that Lockstep has put in the mailbox. */
static void* note_array(void* array, size_t size) {
  open_mailbox();
  if (mailbox->ram != 0 || size != mailbox->ram_size) return array;
  mailbox->ram = (uintptr_t)array;
  start_of_machine = milliseconds;
  return array;
}

/* These are operator new[], without and with std::nothrow. */
EXPORT void* _Znam(size_t size) {
  static __typeof__(&_Znam) real;
  if (real == NULL) real = REAL(_Znam);
  return note_array(real(size), size);
}

EXPORT void* _ZnamRKSt9nothrow_t(size_t size, const void* tag) {
  return note_array(REAL(_ZnamRKSt9nothrow_t)(size, tag), size);
}

static bool has_selectors(const char* bases, size_t size) {
  uint64_t fs = 0;
  uint64_t gs = 0;
  memcpy(&fs, bases - 4 * size, size);
  memcpy(&gs, bases - 3 * size, size);
  return fs == LOCKSTEP_DOS_FS_MARK && gs == LOCKSTEP_DOS_GS_MARK;
}

static void look_for_marks(const uint32_t* word, const uint32_t* end) {
  for (; word + 1 < end; ++word) {
    if (*word == 0) continue;
    if (*word == LOCKSTEP_DOS_CR0_MARK && mailbox->cr0 == 0) mailbox->cr0 = (uintptr_t)word;
    if (*word == LOCKSTEP_DOS_CR3_MARK && mailbox->cr3 == 0) mailbox->cr3 = (uintptr_t)word;
    if (*word == LOCKSTEP_DOS_EBP_MARK && word[1] == LOCKSTEP_DOS_ESI_MARK) {
      mailbox->registers = (uintptr_t)(word - 5);
    }
    if (*word != 16 * LOCKSTEP_DOS_FS_MARK || word[1] != 16 * LOCKSTEP_DOS_GS_MARK) continue;
    /* Eight selectors come just before the bases. Their size depends on the release. */
    for (size_t size = 2; size <= 8; size *= 2) {
      if (!has_selectors((const char*)(word - 4), size)) continue;
      mailbox->segment_bases = (uintptr_t)(word - 4);
      mailbox->selectors = mailbox->segment_bases - 8 * size;
      mailbox->selector_size = size;
    }
  }
}

/* The first object is the program itself. */
static int look_in_program(struct dl_phdr_info* object, size_t size, void* unused) {
  (void)size, (void)unused;
  for (int number = 0; number < object->dlpi_phnum; ++number) {
    const ElfW(Phdr)* const segment = &object->dlpi_phdr[number];
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) == 0) continue;
    const uint32_t* const first = (const uint32_t*)((object->dlpi_addr + segment->p_vaddr) & ~3UL);
    look_for_marks(first, first + segment->p_memsz / 4);
  }
  return 1;
}

EXPORT int mkdir(const char* path, mode_t mode) {
  if (strstr(path, LOCKSTEP_DOS_SIGNAL) == NULL) {
    ++mailbox->file_changes;
    return REAL(mkdir)(path, mode);
  }
  if (mailbox->registers == 0) dl_iterate_phdr(look_in_program, NULL);
  signal_lockstep(false);
  return 0;
}

/* A copy of the process does not have a copy of the drive, so every change to that is counted. */

EXPORT size_t fwrite(const void* bytes, size_t size, size_t count, FILE* file) {
  const size_t written = REAL(fwrite)(bytes, size, count, file);
  if (file == stdout || file == stderr) return written;
  ++mailbox->file_changes;
  fflush(file);
  return written;
}

EXPORT FILE* fopen64(const char* path, const char* mode) {
  if (mode[0] == 'w') ++mailbox->file_changes;
  return REAL(fopen64)(path, mode);
}

EXPORT int ftruncate64(int file, off64_t size) {
  ++mailbox->file_changes;
  return REAL(ftruncate64)(file, size);
}

EXPORT int rename(const char* from, const char* to) {
  ++mailbox->file_changes;
  return REAL(rename)(from, to);
}

EXPORT int unlink(const char* path) {
  ++mailbox->file_changes;
  return REAL(unlink)(path);
}

EXPORT int rmdir(const char* path) {
  ++mailbox->file_changes;
  return REAL(rmdir)(path);
}

/* Every file was last changed at the start of 1995. */
static int without_date(int result, struct stat64* status) {
  if (result == 0) status->st_mtim = (struct timespec){788918400, 0};
  return result;
}

EXPORT int stat64(const char* path, struct stat64* status) {
  return without_date(REAL(stat64)(path, status), status);
}

EXPORT int fstat64(int file, struct stat64* status) {
  return without_date(REAL(fstat64)(file, status), status);
}

/* DOSBox emulates as many milliseconds as have passed here. Before that, it shows its logo. */
EXPORT uint32_t SDL_GetTicks(void) { return milliseconds += mailbox->ram == 0 ? 1000 : 0; }

/* It sleeps whenever it has caught up. */
EXPORT void SDL_Delay(uint32_t length) {
  static uint32_t thousandths_of_tick;
  (void)length;
  ++milliseconds;
  if ((thousandths_of_tick += mailbox->tick_rate) < 1000) return;
  thousandths_of_tick -= 1000;
  signal_lockstep(true);
}

/* The virtual clock gives the date at which the machine is switched on. */
EXPORT time_t time(time_t* copy) {
  static time_t first;
  if (first == 0) first = REAL(time)(NULL);
  const time_t now = first + (mailbox->ram == 0 ? 0 : (milliseconds - start_of_machine) / 1000);
  if (copy != NULL) *copy = now;
  return now;
}

/* The rest of SDL would start threads, and open this computer's own devices. */
EXPORT int SDL_Init(uint32_t parts) {
  (void)parts;
  return REAL(SDL_Init)(kVideo | kNoSignalHandlers);
}

EXPORT int SDL_InitSubSystem(uint32_t parts) {
  return (parts & kVideo) != 0 ? REAL(SDL_InitSubSystem)(kVideo) : -1;
}

/* With the 8 bits that SDL would choose, DOSBox could not show the modes that have more. */
EXPORT struct Surface* SDL_SetVideoMode(int width, int height, int bits, uint32_t flags) {
  struct Surface* const surface =
      REAL(SDL_SetVideoMode)(width, height, bits == 0 ? 32 : bits, flags);
  if (surface == NULL || surface->format->bits != 32) return surface;
  mailbox->screen = (struct DosScreen){(uintptr_t)surface->pixels, surface->width, surface->height,
                                       surface->pitch};
  is_screen_new = true;
  return surface;
}

/* Keys go up before others go down, and Shift goes down before the key that it changes. */
static bool next_key(struct KeyEvent* event) {
  const uint8_t* const wanted = mailbox->input.keys;
  if (memcmp(given.keys, wanted, sizeof given.keys) == 0) return false;
  for (uint8_t is_down = 0; is_down <= 1; ++is_down) {
    for (int symbol = sizeof given.keys - 1; symbol >= 0; --symbol) {
      if (wanted[symbol] != is_down || given.keys[symbol] == is_down) continue;
      given.keys[symbol] = is_down;
      *event = (struct KeyEvent){is_down ? kKeyDown : kKeyUp, 0, is_down, {.symbol = symbol}};
      return true;
    }
  }
  return false;
}

static int within(int number, int low, int high) {
  return number < low ? low : number > high ? high : number;
}

/* DOSBox scales a place to the screen that it has then, so a new screen gets the place again. */
static bool next_motion(struct MotionEvent* event) {
  const struct DosInput* const wanted = &mailbox->input;
  if (!has_pointed && !wanted->has_x && !wanted->has_y) return false;
  const int from_x = has_pointed ? given.x : (int)mailbox->screen.width / 2;
  const int from_y = has_pointed ? given.y : (int)mailbox->screen.height / 2;
  const int x = wanted->has_x ? wanted->x : from_x;
  const int y = wanted->has_y ? wanted->y : from_y;
  if (has_pointed && !is_screen_new && x == from_x && y == from_y) return false;
  const int steps = LOCKSTEP_DOS_MOUSE_STEPS;
  *event = (struct MotionEvent){.type = kMouseMotion,
                                .x = within(steps * x + 1, 0, UINT16_MAX),
                                .y = within(steps * y + 1, 0, UINT16_MAX),
                                .dx = within(steps * (x - from_x), INT16_MIN, INT16_MAX),
                                .dy = within(steps * (y - from_y), INT16_MIN, INT16_MAX)};
  given.x = x;
  given.y = y;
  has_pointed = true;
  is_screen_new = false;
  return true;
}

static bool next_button(struct ButtonEvent* event) {
  const uint8_t changed = (given.buttons ^ mailbox->input.buttons) & 3;
  if (changed == 0) return false;
  const uint8_t bit = (changed & 1) != 0 ? 1 : 2;
  const bool is_down = ((given.buttons ^= bit) & bit) != 0;
  *event = (struct ButtonEvent){.type = is_down ? kButtonDown : kButtonUp,
                                .button = bit == 1 ? kLeftButton : kRightButton,
                                .is_down = is_down};
  return true;
}

/* DOSBox asks once in each emulated millisecond. */
EXPORT int SDL_PollEvent(void* event) {
  return next_key(event) || next_motion(event) || next_button(event);
}
