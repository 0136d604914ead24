/* A core that misbehaves on its fifth frame, in the way that its option "fault" names.
 * Its RAM holds: frames run by this process, files left by an earlier run, the size of a system
 * file, and from byte 4 the 16-bit word 0x1234 in the host's order. */
#include <libretro-common/libretro.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>

static retro_environment_t environment;
static const char* fault = "";
static uint8_t ram[8];

static FILE* open_in(unsigned folder_request, const char* name, const char* mode) {
  const char* folder = "";
  char path[4096];
  environment(folder_request, &folder);
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return fopen(path, mode);
}

static uint8_t size_and_close(FILE* file) {
  if (file == NULL) return 0;
  fseek(file, 0, SEEK_END);
  const long size = ftell(file);
  fclose(file);
  return (uint8_t)size;
}

static void pause_for(long milliseconds) {
  thrd_sleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

void retro_set_environment(retro_environment_t given) {
  struct retro_variable options[] = {{"fault", "Fault; none|crash|exit|hang|chatter|slow"}, {0}};
  environment = given;
  environment(RETRO_ENVIRONMENT_SET_VARIABLES, options);
}

bool retro_load_game(const struct retro_game_info* game) {
  struct retro_variable option = {"fault", ""};
  environment(RETRO_ENVIRONMENT_GET_VARIABLE, &option);
  fault = option.value;
  FILE* battery = open_in(RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY, "game.sav", "a");
  fputc('x', battery);
  ram[1] = size_and_close(battery) - 1;
  ram[2] = size_and_close(open_in(RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY, "bios.bin", "r"));
  memcpy(ram + 4, &(uint16_t){0x1234}, 2);
  return game->size > 0;
}

void retro_run(void) {
  if (strcmp(fault, "slow") == 0) pause_for(30);
  if (++ram[0] != 5) return;
  fputs("the fifth frame\n", stderr);
  if (strcmp(fault, "crash") == 0) raise(SIGSEGV);
  if (strcmp(fault, "exit") == 0) exit(0);
  /* A sleep would pass at once under the virtual clock. */
  while (strcmp(fault, "hang") == 0) pause();
  for (int line = 0; strcmp(fault, "chatter") == 0 && line < 20000; ++line) {
    puts("{\"ok\":true,\"tick\":999,\"values\":{}}");
  }
  fflush(stdout);
}

void* retro_get_memory_data(unsigned id) { return id == RETRO_MEMORY_SYSTEM_RAM ? ram : NULL; }
size_t retro_get_memory_size(unsigned id) { return id == RETRO_MEMORY_SYSTEM_RAM ? sizeof ram : 0; }
void retro_get_system_info(struct retro_system_info* info) { info->library_name = "Faulty"; }
unsigned retro_api_version(void) { return RETRO_API_VERSION; }
size_t retro_serialize_size(void) { return 0; }

#pragma GCC diagnostic ignored "-Wunused-parameter"
bool retro_serialize(void* data, size_t size) { return false; }
bool retro_unserialize(const void* data, size_t size) { return false; }
void retro_get_system_av_info(struct retro_system_av_info* info) {}
void retro_set_video_refresh(retro_video_refresh_t callback) {}
void retro_set_audio_sample(retro_audio_sample_t callback) {}
void retro_set_audio_sample_batch(retro_audio_sample_batch_t callback) {}
void retro_set_input_poll(retro_input_poll_t callback) {}
void retro_set_input_state(retro_input_state_t callback) {}
void retro_set_controller_port_device(unsigned port, unsigned device) {}
void retro_init(void) {}
void retro_deinit(void) {}
void retro_reset(void) {}
void retro_unload_game(void) {}
