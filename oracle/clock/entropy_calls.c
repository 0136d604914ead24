/* The process id and the system's randomness, from the seed alone. */
#include "preload.h"

int strcmp(const char* first, const char* second);
int strncmp(const char* first, const char* second, size_t size);
int memfd_create(const char* name, unsigned flags);
long write(int descriptor, const void* bytes, size_t size);
long lseek(int descriptor, long offset, int whence);
void* fdopen(int descriptor, const char* mode);
int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void), void* owner);

/* Above every real id, so that no other process can be mistaken for this one. */
enum { kFirstVirtualId = 1 << 22, kDeviceBytes = 256 << 10, kLongestPath = 4096 };

static _Atomic unsigned long long draws;
static int is_child;

static void note_fork(void) { is_child = 1; }
__attribute__((constructor)) static void watch_forks(void) {
  __register_atfork(NULL, NULL, note_fork, NULL);
}

static int has_virtual_id(void) { return is_virtual() && !is_child; }
static int virtual_id(void) { return kFirstVirtualId + (int)(clock_seed() & 0xFFFFFF); }

int getpid(void) { return has_virtual_id() ? virtual_id() : REAL(getpid)(); }

EXPORT int kill(int id, int signal) {
  return REAL(kill)(has_virtual_id() && id == virtual_id() ? REAL(getpid)() : id, signal);
}

/* A program looks for itself in /proc by its id. */
static const char* real_path(const char* path, char room[kLongestPath]) {
  if (!has_virtual_id() || strncmp(path, "/proc/", 6) != 0) return path;
  const int size = snprintf(room, kLongestPath, "/proc/%d/", virtual_id());
  if (strncmp(path, room, (size_t)size) != 0) return path;
  snprintf(room, kLongestPath, "/proc/self/%s", path + size);
  return room;
}

long readlink(const char* path, char* target, size_t size) {
  char room[kLongestPath];
  return REAL(readlink)(real_path(path, room), target, size);
}

/* A counter, stirred by multiplying and folding. */
static void fill(unsigned char* bytes, size_t size) {
  unsigned long long word = 0;
  for (size_t at = 0; at < size; ++at, word >>= 8) {
    if (at % 8 == 0) {
      word = clock_seed() ^ ++draws << 32;
      for (int round = 0; round < 3; ++round) word = (word ^ word >> 29) * 0x9E3779B97F4A7C15ULL;
      word ^= word >> 32;
    }
    bytes[at] = (unsigned char)word;
  }
}

EXPORT long getrandom(void* bytes, size_t size, unsigned flags) {
  if (!is_virtual()) return REAL(getrandom)(bytes, size, flags);
  fill(bytes, size);
  return (long)size;
}

EXPORT int getentropy(void* bytes, size_t size) { return getrandom(bytes, size, 0) < 0 ? -1 : 0; }
EXPORT void arc4random_buf(void* bytes, size_t size) { getrandom(bytes, size, 0); }

EXPORT unsigned arc4random(void) {
  unsigned number = 0;
  getrandom(&number, sizeof number, 0);
  return number;
}

EXPORT unsigned arc4random_uniform(unsigned bound) {
  return (unsigned)((unsigned long long)arc4random() * bound >> 32);
}

static int is_random_device(const char* path) {
  return is_virtual() && (strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0);
}

/* A file stands in for the device, since a saved copy gets a file's offset back. */
static int open_random_device(void) {
  const int descriptor = memfd_create("random", 0);
  unsigned char block[4096];
  for (size_t size = 0; descriptor >= 0 && size < kDeviceBytes; size += sizeof block) {
    fill(block, sizeof block);
    write(descriptor, block, sizeof block);
  }
  if (descriptor >= 0) lseek(descriptor, 0, 0);
  return descriptor;
}

#define OPEN_FUNCTION(name)                                  \
  EXPORT int name(const char* path, int flags, ...) {        \
    if (is_random_device(path)) return open_random_device(); \
    __builtin_va_list rest;                                  \
    __builtin_va_start(rest, flags);                         \
    const int mode = __builtin_va_arg(rest, int);            \
    __builtin_va_end(rest);                                  \
    char room[kLongestPath];                                 \
    return REAL(name)(real_path(path, room), flags, mode);   \
  }
OPEN_FUNCTION(open)
OPEN_FUNCTION(open64)
OPEN_FUNCTION(__open_2)
OPEN_FUNCTION(__open64_2)

#define FOPEN_FUNCTION(name)                                               \
  EXPORT void* name(const char* path, const char* mode) {                  \
    if (path == NULL) return REAL(name)(path, mode);                       \
    if (is_random_device(path)) return fdopen(open_random_device(), mode); \
    char room[kLongestPath];                                               \
    return REAL(name)(real_path(path, room), mode);                        \
  }
FOPEN_FUNCTION(fopen)
FOPEN_FUNCTION(fopen64)
