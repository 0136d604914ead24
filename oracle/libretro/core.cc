#include "oracle/libretro/core.h"

#include <dlfcn.h>
#include <libretro-common/libretro.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/check.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {

// clang-format off
#define LOCKSTEP_CORE_FUNCTIONS(EACH) \
  EACH(api_version) EACH(get_system_info) EACH(get_system_av_info) EACH(init) EACH(deinit) \
  EACH(set_environment) EACH(set_video_refresh) EACH(set_audio_sample) \
  EACH(set_audio_sample_batch) EACH(set_input_poll) EACH(set_input_state) \
  EACH(set_controller_port_device) EACH(load_game) EACH(unload_game) EACH(reset) EACH(run) \
  EACH(serialize_size) EACH(serialize) EACH(unserialize) EACH(get_memory_data) EACH(get_memory_size)
// clang-format on

struct Core::Library {
  absl::Status open(const std::string& path) {
    void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) return bad_input(cat("the core cannot be loaded: ", dlerror()));
#define LOCKSTEP_FIND_FUNCTION(name)                                      \
  name = reinterpret_cast<decltype(name)>(dlsym(handle, "retro_" #name)); \
  if (name == nullptr)                                                    \
    return bad_input(cat(path,                                            \
                         ": not a libretro core: it lacks "               \
                         "retro_" #name));
    LOCKSTEP_CORE_FUNCTIONS(LOCKSTEP_FIND_FUNCTION)
    if (api_version() == RETRO_API_VERSION) return absl::OkStatus();
    return bad_input(cat(path, ": expected libretro version 1, found ", api_version()));
  }

#define LOCKSTEP_DECLARE_FUNCTION(name) decltype(&retro_##name) name = nullptr;
  LOCKSTEP_CORE_FUNCTIONS(LOCKSTEP_DECLARE_FUNCTION)
};

struct Core::Callbacks {
  static inline Core* core = nullptr;

  static void attach(const Library& library) {
    library.set_environment(environment);
    library.set_video_refresh(
        [](const void* pixels, unsigned width, unsigned height, size_t pitch) {
          if (pixels != nullptr) core->screen_.show(pixels, width, height, pitch);
        });
    library.set_audio_sample([](std::int16_t, std::int16_t) {});
    library.set_audio_sample_batch([](const std::int16_t*, size_t frames) { return frames; });
    library.set_input_poll([] {});
    library.set_input_state(input_state);
  }

  static std::int16_t input_state(unsigned port, unsigned device, unsigned /*index*/, unsigned id) {
    if (port >= PadInput::kMaxPads || (device & RETRO_DEVICE_MASK) != RETRO_DEVICE_JOYPAD) return 0;
    const std::uint16_t held = core->input_.pads[port];
    if (id == RETRO_DEVICE_ID_JOYPAD_MASK) return static_cast<std::int16_t>(held);
    return id < 16 ? static_cast<std::int16_t>(held >> id & 1) : std::int16_t{0};
  }

  static void log(retro_log_level level, const char* format, ...) {
    if (level < RETRO_LOG_WARN) return;
    va_list arguments;
    va_start(arguments, format);
    std::vfprintf(stderr, format, arguments);
    va_end(arguments);
  }

  template <class T>
  static bool answer(void* data, T value) {
    if (data != nullptr) *static_cast<T*>(data) = value;
    return true;
  }

  static bool environment(unsigned request, void* data) {
    switch (request) {
      case RETRO_ENVIRONMENT_GET_CAN_DUPE:
      case RETRO_ENVIRONMENT_GET_INPUT_BITMASKS:
        return answer(data, true);
      case RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE:
        return answer(data, false);
      case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
      case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY:
        return answer(data, core->folder_.c_str());
      case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
        return answer(data, retro_log_callback{log});
      case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
        return set_format(*static_cast<const retro_pixel_format*>(data));
      case RETRO_ENVIRONMENT_SET_VARIABLES:
        return declare_options(static_cast<const retro_variable*>(data));
      case RETRO_ENVIRONMENT_GET_VARIABLE:
        return data == nullptr || give_option(*static_cast<retro_variable*>(data));
      case RETRO_ENVIRONMENT_SET_MEMORY_MAPS:
        return copy_maps(*static_cast<const retro_memory_map*>(data));
      default:
        return false;
    }
  }

  static bool set_format(retro_pixel_format format) {
    if (format > RETRO_PIXEL_FORMAT_RGB565) return false;
    core->screen_.set_format(static_cast<Screen::Format>(format));
    return true;
  }

  // Each reads "Description; default|other|other".
  static bool declare_options(const retro_variable* option) {
    for (; option != nullptr && option->key != nullptr; ++option) {
      const absl::string_view text = option->value == nullptr ? "" : option->value;
      const std::size_t end = text.find("; ");
      if (end == absl::string_view::npos) continue;
      core->option_choices_[option->key] = absl::StrSplit(text.substr(end + 2), '|');
    }
    return true;
  }

  static bool give_option(retro_variable& option) {
    option.value = nullptr;
    if (option.key == nullptr) return false;
    const auto& pinned = core->setup_.profile.options;
    if (const auto chosen = pinned.find(option.key); chosen != pinned.end()) {
      option.value = chosen->second.value.c_str();
    } else if (const auto declared = core->option_choices_.find(option.key);
               declared != core->option_choices_.end()) {
      option.value = declared->second.front().c_str();
    }
    return option.value != nullptr;
  }

  // The descriptors may be on the core's stack.
  static bool copy_maps(const retro_memory_map& maps) {
    std::vector<CoreMemory::Region> regions;
    for (const retro_memory_descriptor& map : std::span(maps.descriptors, maps.num_descriptors)) {
      if (map.ptr == nullptr || (map.addrspace != nullptr && *map.addrspace != '\0')) continue;
      regions.push_back({{static_cast<std::uint8_t*>(map.ptr) + map.offset, map.len},
                         map.start,
                         map.select,
                         map.disconnect,
                         (map.flags & RETRO_MEMDESC_CONST) != 0});
    }
    core->memory_.set_maps(std::move(regions));
    return true;
  }
};

Core::Core(const LibretroSetup& setup, std::string folder)
    : setup_(setup), folder_(std::move(folder)), library_(std::make_unique<Library>()) {}

Core::~Core() = default;

absl::StatusOr<std::unique_ptr<Core>> Core::load(const LibretroSetup& setup,
                                                 const std::string& folder) {
  LOCKSTEP_CHECK(Callbacks::core == nullptr);
  std::unique_ptr<Core> core(new Core(setup, folder));
  Callbacks::core = core.get();
  LOCKSTEP_TRY(at_place(setup.profile.core_place, core->library_->open(setup.core_path)));
  retro_system_info info{};
  core->library_->get_system_info(&info);
  const auto text = [](const char* given) { return given == nullptr ? "" : given; };
  core->name_ = text(info.library_name);
  core->version_ = std::string(absl::StripAsciiWhitespace(text(info.library_version)));
  LOCKSTEP_TRY(core->fill_folder(text(info.valid_extensions)));
  LOCKSTEP_TRY(core->load_game());
  LOCKSTEP_TRY(core->check_options());
  return core;
}

// Cores read meaning into a game's file name and its neighbours, so they get a plainly named copy.
absl::Status Core::fill_folder(std::string_view extensions) {
  const std::vector<std::string> known = absl::StrSplit(std::string(extensions), '|');
  const std::string& path = setup_.media.path;
  const std::string own = absl::AsciiStrToLower(path.substr(path.rfind('.') + 1));
  const bool is_known = std::find(known.begin(), known.end(), own) != known.end();
  game_path_ = path_in(folder_, "game." + (is_known ? own : known.front()));
  for (const auto& [name, file] : setup_.system_files) {
    LOCKSTEP_TRY(write_file(path_in(folder_, name), file.bytes));
  }
  return write_file(game_path_, setup_.media.bytes);
}

absl::Status Core::load_game() {
  Callbacks::attach(*library_);
  library_->init();
  const std::string& bytes = setup_.media.bytes;
  const retro_game_info game{game_path_.c_str(), bytes.data(), bytes.size(), nullptr};
  if (!library_->load_game(&game)) {
    return bad_input(cat(setup_.media.path, ": the core ", name_, " cannot load this game"));
  }
  // The second port is filled even for one pad, as on a console: an empty one reads differently.
  const unsigned ports = std::max(setup_.profile.pads.count(), 2U);
  for (unsigned port = 0; port < ports; ++port) {
    library_->set_controller_port_device(port, RETRO_DEVICE_JOYPAD);
  }
  retro_system_av_info av{};
  library_->get_system_av_info(&av);
  screen_.show(nullptr, av.geometry.base_width, av.geometry.base_height, 0);
  can_save_ = library_->serialize_size() > 0;  // This also makes mGBA finish its set-up.
  find_plain_ram();
  return absl::OkStatus();
}

absl::Status Core::check_options() const {
  std::vector<std::string> names;
  names.reserve(option_choices_.size());
  for (const auto& [name, choices] : option_choices_) names.push_back(name);
  for (const auto& [name, option] : setup_.profile.options) {
    const auto declared = option_choices_.find(name);
    if (declared == option_choices_.end()) {
      return bad_input(cat(option.place, ": the core has no such option", suggestion(name, names)));
    }
    const std::vector<std::string>& choices = declared->second;
    if (std::find(choices.begin(), choices.end(), option.value) == choices.end()) {
      return bad_input(
          cat(option.place, ": the core has no such value", suggestion(option.value, choices)));
    }
  }
  return absl::OkStatus();
}

std::span<std::uint8_t> Core::plain_ram(unsigned id) const {
  auto* bytes = static_cast<std::uint8_t*>(library_->get_memory_data(id));
  return {bytes, bytes == nullptr ? 0 : library_->get_memory_size(id)};
}

void Core::find_plain_ram() {
  const ConsoleSystem& system = setup_.profile.system;
  std::vector<CoreMemory::Region> ram = {{plain_ram(RETRO_MEMORY_SYSTEM_RAM), system.ram_address}};
  if (system.save_ram_address != 0) {
    ram.push_back({plain_ram(RETRO_MEMORY_SAVE_RAM), system.save_ram_address});
  }
  memory_.set_plain_ram(std::move(ram), system.swaps_bytes);
}

void Core::run_frame(const PadInput& input) {
  input_ = input;
  library_->run();
}

void Core::press_reset() {
  library_->reset();
  find_plain_ram();
}

absl::Status Core::cycle_power() {
  const std::span<std::uint8_t> before = plain_ram(RETRO_MEMORY_SAVE_RAM);
  const std::vector<std::uint8_t> battery(before.begin(), before.end());
  library_->unload_game();
  library_->deinit();
  memory_.set_maps({});
  LOCKSTEP_TRY(load_game());
  const std::span<std::uint8_t> after = plain_ram(RETRO_MEMORY_SAVE_RAM);
  std::copy_n(battery.begin(), std::min(battery.size(), after.size()), after.begin());
  return absl::OkStatus();
}

absl::Status Core::save(std::string& state) {
  state.assign(library_->serialize_size(), '\0');
  if (!state.empty() && library_->serialize(state.data(), state.size())) return absl::OkStatus();
  return runtime_failure(cat("the core ", name_, " cannot save its state"));
}

absl::Status Core::restore(std::string_view state) {
  if (library_->unserialize(state.data(), state.size())) return absl::OkStatus();
  return runtime_failure(cat("the core ", name_, " refuses the saved state"));
}

}  // namespace lockstep
