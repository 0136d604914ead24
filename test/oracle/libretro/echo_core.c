/* Stands in for the cores that Debian lacks, with the habit that its option "habit" names.
 * Its RAM is words of 32 bits, in the host's order: see enum Word. */
#include <libretro-common/libretro.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum Word { kFrames, kPad, kPattern, kKeyDown, kTyped, kKeyEvents, kStick, kWords = 0x4000 };

static retro_environment_t environment;
static retro_input_state_t input;
static const char* habit = "";
static _Atomic uint32_t ram[kWords];
static uint8_t other[0x100] = {0xAB, [0xFF] = 0xCD};
static int wake[2];

static bool has(const char* name) { return strcmp(habit, name) == 0; }

static void on_key(bool down, unsigned key, uint32_t character, uint16_t modifiers) {
  (void)key, (void)modifiers;
  ++ram[kKeyEvents];
  if (down && character != 0) ram[kTyped] = character;
}

static void* work(void* unused) {
  for (char byte; read(wake[0], &byte, 1) == 1;) {
    poll(NULL, 0, 1);
    if (has("late")) ++ram[kPattern];
  }
  return unused;
}

void retro_set_environment(retro_environment_t given) {
  struct retro_variable options[] = {
      {"habit", "Habit; none|late|idle|maps|incomplete|slow_start|one_session|hidden|refuse|lag"},
      {0}};
  environment = given;
  environment(RETRO_ENVIRONMENT_SET_VARIABLES, options);
  environment(RETRO_ENVIRONMENT_SET_KEYBOARD_CALLBACK, &(struct retro_keyboard_callback){on_key});
}

bool retro_load_game(const struct retro_game_info* game) {
  struct retro_variable option = {"habit", ""};
  environment(RETRO_ENVIRONMENT_GET_VARIABLE, &option);
  habit = option.value;
  ram[kPattern] = 0x11223344;
  uint64_t quirks = has("incomplete")    ? RETRO_SERIALIZATION_QUIRK_INCOMPLETE
                    : has("slow_start")  ? RETRO_SERIALIZATION_QUIRK_MUST_INITIALIZE
                    : has("one_session") ? RETRO_SERIALIZATION_QUIRK_SINGLE_SESSION
                                         : 0;
  environment(RETRO_ENVIRONMENT_SET_SERIALIZATION_QUIRKS, &quirks);
  const struct retro_memory_descriptor maps[] = {
      {.ptr = other, .start = 0x20000, .select = 0xFFFF00},
      {.ptr = other, .len = sizeof other, .addrspace = "SOUND"},
  };
  if (has("maps"))
    environment(RETRO_ENVIRONMENT_SET_MEMORY_MAPS, &(struct retro_memory_map){maps, 2});
  pthread_t thread;
  if ((has("late") || has("idle")) && pipe(wake) == 0) pthread_create(&thread, NULL, work, NULL);
  char text[256];
  snprintf(text, sizeof text, "Romset %s is unknown.", strrchr(game->path, '/') + 1);
  if (has("refuse")) environment(RETRO_ENVIRONMENT_SET_MESSAGE, &(struct retro_message){text, 60});
  return !has("refuse");
}

void retro_run(void) {
  if (++ram[kFrames] % 3 != 0 && has("lag")) return;
  ram[kPad] = (uint16_t)input(0, RETRO_DEVICE_JOYPAD, 0, RETRO_DEVICE_ID_JOYPAD_MASK);
  ram[kKeyDown] = input(0, RETRO_DEVICE_KEYBOARD, 0, RETROK_F1);
  ram[kStick] = input(0, RETRO_DEVICE_ANALOG, RETRO_DEVICE_INDEX_ANALOG_LEFT, 0);
  if (wake[1] != 0 && write(wake[1], "", 1) != 1) _exit(1);
}

size_t retro_serialize_size(void) {
  return has("lag") || (has("slow_start") && ram[kFrames] == 0) ? 0 : 4 + sizeof ram;
}

bool retro_serialize(void* data, size_t size) {
  memcpy(data, "WORK", 4);
  memcpy((char*)data + 4, (void*)ram, size - 4);
  return true;
}

bool retro_unserialize(const void* data, size_t size) {
  if (size == 4 + sizeof ram) memcpy((void*)ram, (const char*)data + 4, sizeof ram);
  return size == 4 + sizeof ram;
}

void* retro_get_memory_data(unsigned id) {
  return id == RETRO_MEMORY_SYSTEM_RAM && !has("hidden") ? (void*)ram : NULL;
}

void retro_get_system_info(struct retro_system_info* info) {
  info->library_name = "Echo";
  info->valid_extensions = "bin|zip";
}

void retro_set_input_state(retro_input_state_t callback) { input = callback; }
unsigned retro_api_version(void) { return RETRO_API_VERSION; }

#pragma GCC diagnostic ignored "-Wunused-parameter"
size_t retro_get_memory_size(unsigned id) { return sizeof ram; }
void retro_get_system_av_info(struct retro_system_av_info* info) {}
void retro_set_video_refresh(retro_video_refresh_t callback) {}
void retro_set_audio_sample(retro_audio_sample_t callback) {}
void retro_set_audio_sample_batch(retro_audio_sample_batch_t callback) {}
void retro_set_input_poll(retro_input_poll_t callback) {}
void retro_set_controller_port_device(unsigned port, unsigned device) {}
void retro_init(void) {}
void retro_deinit(void) {}
void retro_reset(void) {}
void retro_unload_game(void) {}
