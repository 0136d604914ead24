/* The least that a libretro front end can be, sharing no code with Lockstep.
 *
 *     bare_core CORE ROM FOLDER
 *
 * Plays FOLDER/input, one 16-bit joypad word a frame. Prints the seconds that the frames took, and
 * leaves FOLDER/ram and FOLDER/state. */
#include <dlfcn.h>
#include <libretro-common/libretro.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char* folder;
static void* core;
static uint16_t held;

#define CALL(name) ((__typeof__(&name))need(dlsym(core, #name), #name))

static void* need(void* pointer, const char* what) {
  if (pointer != NULL) return pointer;
  fprintf(stderr, "bare_core: %s is missing\n", what);
  exit(2);
}

static FILE* open_in_folder(const char* name, const char* mode) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return need(fopen(path, mode), path);
}

static void* read_whole(FILE* file, size_t* size) {
  fseek(file, 0, SEEK_END);
  const size_t length = (size_t)ftell(file);
  void* bytes = need(malloc(length + 1), "memory");
  rewind(file);
  *size = fread(bytes, 1, length, file);
  fclose(file);
  return bytes;
}

static void write_whole(const char* name, const void* bytes, size_t size) {
  FILE* file = open_in_folder(name, "wb");
  if (bytes != NULL) fwrite(bytes, 1, size, file);
  fclose(file);
}

static bool environment(unsigned request, void* data) {
  if (request == RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY) {
    *(const char**)data = folder;
  } else if (request == RETRO_ENVIRONMENT_GET_CAN_DUPE) {
    *(bool*)data = true;
  } else {
    return request == RETRO_ENVIRONMENT_SET_PIXEL_FORMAT;
  }
  return true;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
static void show(const void* pixels, unsigned width, unsigned height, size_t pitch) {}
static void sound_one(int16_t left, int16_t right) {}
static size_t sound(const int16_t* samples, size_t frames) { return frames; }
static void poll_input(void) {}
static int16_t input(unsigned port, unsigned device, unsigned index, unsigned id) {
  return port == 0 && device == RETRO_DEVICE_JOYPAD && id < 16 && (held >> id & 1) != 0;
}

static void load(const char* rom) {
  struct retro_game_info game = {.path = rom};
  game.data = read_whole(need(fopen(rom, "rb"), rom), &game.size);
  CALL(retro_set_environment)(environment);
  CALL(retro_set_video_refresh)(show);
  CALL(retro_set_audio_sample)(sound_one);
  CALL(retro_set_audio_sample_batch)(sound);
  CALL(retro_set_input_poll)(poll_input);
  CALL(retro_set_input_state)(input);
  CALL(retro_init)();
  if (!CALL(retro_load_game)(&game)) need(NULL, "a game that the core can load");
  CALL(retro_set_controller_port_device)(0, RETRO_DEVICE_JOYPAD);
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char** argv) {
  if (argc != 4) need(NULL, "one of CORE ROM FOLDER");
  core = need(dlopen(argv[1], RTLD_NOW), argv[1]);
  folder = argv[3];
  load(argv[2]);

  size_t size = 0;
  uint16_t* pads = read_whole(open_in_folder("input", "rb"), &size);
  void (*run)(void) = CALL(retro_run);
  const double start = seconds();
  for (size_t frame = 0; frame < size / sizeof *pads; ++frame) {
    held = pads[frame];
    run();
  }
  printf("\n%f\n", seconds() - start);
  free(pads);

  write_whole("ram", CALL(retro_get_memory_data)(RETRO_MEMORY_SYSTEM_RAM),
              CALL(retro_get_memory_size)(RETRO_MEMORY_SYSTEM_RAM));
  size = CALL(retro_serialize_size)();
  void* state = need(calloc(size + 1, 1), "memory");
  write_whole("state", state, CALL(retro_serialize)(state, size) ? size : 0);
  free(state);
  return 0;
}
