#include "oracle/libretro/core.h"

#include <libretro-common/libretro.h>

#include <algorithm>
#include <bit>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/check.h"
#include "base/os/file.h"
#include "base/os/library.h"
#include "base/text.h"
#include "oracle/clock/virtual_clock.h"
#include "oracle/libretro/media_files.h"
#include "oracle/libretro/memory/bus_layout.h"

namespace lockstep {
namespace {

struct StateSignature {
  std::string_view start;
  std::string_view core;
};

constexpr StateSignature kStateSignatures[] = {
    {"FCS", "fceumm"},      {"NST\x1A", "nestopia"},           {"#!s9xsnp", "snes9x"},
    {"BST1", "bsnes"},      {"GENPLUS-GX", "genesis_plus_gx"}, {"MDFNSVST", "mednafen"},
    {"DeSmuME", "desmume"},
};

// A descriptor without a length covers all that its address bits can reach.
std::size_t length_of(const retro_memory_descriptor& map, std::uint64_t all_addresses) {
  if (map.len != 0 || map.select == 0) return map.len;
  const int bits = std::popcount(all_addresses & ~map.select & ~map.disconnect & UINT32_MAX);
  return std::size_t{1} << bits;
}

}  // namespace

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
    const auto file = lockstep::Library::open_shared(path);
    if (!file.ok()) return at_place("the core cannot be loaded", file.status());
#define LOCKSTEP_FIND_FUNCTION(name)                                     \
  name = reinterpret_cast<decltype(name)>(file->symbol("retro_" #name)); \
  if (name == nullptr)                                                   \
    return bad_input(cat(path,                                           \
                         ": not a libretro core: it lacks "              \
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
    library.set_input_state([](unsigned port, unsigned device, unsigned index, unsigned id) {
      return core->ports_.answer(port, device, index, id);
    });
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
        // mGBA reads some options only when it is told that they have changed.
        return answer(data, core->is_first_frame_ && core->name_ == "mGBA");
      case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
      case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY:
        return answer(data, core->folder_.c_str());
      case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
        return answer(data, retro_log_callback{log});
      case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
        return set_format(*static_cast<const retro_pixel_format*>(data));
      case RETRO_ENVIRONMENT_SET_MESSAGE:
        return show_message(static_cast<const retro_message*>(data)->msg);
      case RETRO_ENVIRONMENT_SET_MESSAGE_EXT:
        return show_message(static_cast<const retro_message_ext*>(data)->msg);
      case RETRO_ENVIRONMENT_SET_HW_RENDER:
        show_message("The core asks for OpenGL or Vulkan, which Lockstep does not offer.");
        return false;
      case RETRO_ENVIRONMENT_SET_CONTROLLER_INFO:
        core->ports_.declare(static_cast<const retro_controller_info*>(data));
        return true;
      case RETRO_ENVIRONMENT_SET_KEYBOARD_CALLBACK:
        core->ports_.set_key_listener(static_cast<const retro_keyboard_callback*>(data)->callback);
        return true;
      case RETRO_ENVIRONMENT_SET_SERIALIZATION_QUIRKS:
        core->quirks_ = *static_cast<const std::uint64_t*>(data);
        return answer(data, core->quirks_ | RETRO_SERIALIZATION_QUIRK_FRONT_VARIABLE_SIZE);
      case RETRO_ENVIRONMENT_SET_VARIABLES:
        core->options_.declare(static_cast<const retro_variable*>(data));
        return true;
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

  static bool show_message(const char* text) {
    if (text != nullptr) std::fprintf(stderr, "%s\n", text);
    return true;
  }

  static bool give_option(retro_variable& option) {
    option.value = option.key == nullptr ? nullptr : core->options_.value_of(option.key);
    return option.value != nullptr;
  }

  // The descriptors may be on the core's stack.
  static bool copy_maps(const retro_memory_map& maps) {
    const std::span descriptors(maps.descriptors, maps.num_descriptors);
    std::uint64_t used_bits = 1;
    for (const retro_memory_descriptor& map : descriptors) {
      used_bits |= map.select != 0 ? map.select : map.start + std::max<std::size_t>(map.len, 1) - 1;
    }
    const std::uint64_t all_addresses = UINT64_MAX >> std::countl_zero(used_bits);
    core->maps_.clear();
    for (const retro_memory_descriptor& map : descriptors) {
      BusLayout::Bytes bytes;
      if (map.ptr != nullptr) {
        bytes = {static_cast<std::uint8_t*>(map.ptr) + map.offset, length_of(map, all_addresses)};
      }
      core->maps_.push_back({bytes, map.start, map.select, map.disconnect,
                             (map.flags & RETRO_MEMDESC_CONST) != 0,
                             map.addrspace == nullptr ? "" : map.addrspace});
    }
    core->are_maps_new_ = true;
    return true;
  }
};

Core::Core(const LibretroSetup& setup, std::string folder, CaveatFile& caveats)
    : setup_(setup),
      folder_(std::move(folder)),
      library_(std::make_unique<Library>()),
      options_(setup.profile),
      ports_(setup.profile, caveats),
      state_([this](std::string& state) { return serialize(state); },
             [this](std::string_view state) { return unserialize(state); }),
      memory_(state_),
      rest_check_(memory_) {}

Core::~Core() = default;

absl::StatusOr<Core*> Core::load(const LibretroSetup& setup, const std::string& folder,
                                 CaveatFile& caveats) {
  LOCKSTEP_CHECK(Callbacks::core == nullptr);
  // Even a core that has refused its game may call back, so this is never freed.
  Core* core = new Core(setup, folder, caveats);
  Callbacks::core = core;
  const VirtualTime clock({});
  LOCKSTEP_TRY(at_place(setup.profile.core_place, core->library_->open(setup.core_path)));
  retro_system_info info{};
  core->library_->get_system_info(&info);
  const auto text = [](const char* given) { return given == nullptr ? "" : given; };
  core->name_ = text(info.library_name);
  core->version_ = std::string(absl::StripAsciiWhitespace(text(info.library_version)));
  LOCKSTEP_TRY(core->fill_folder(text(info.valid_extensions)));
  LOCKSTEP_TRY(core->load_game());
  LOCKSTEP_TRY(core->options_.check());
  return core;
}

// Cores read meaning into a game's neighbours, and may write beside it, so they get a copy.
absl::Status Core::fill_folder(std::string_view extensions) {
  const bool keeps_name = setup_.profile.version >= 2 || !setup_.media_files.empty();
  game_path_ = path_in(folder_, name_for_core(setup_.media.path, extensions, keeps_name));
  for (const auto* files : {&setup_.system_files, &setup_.media_files}) {
    for (const auto& [name, file] : *files) {
      LOCKSTEP_TRY(write_file(path_in(folder_, name), file.bytes));
    }
  }
  return write_file(game_path_, setup_.media.bytes);
}

absl::Status Core::load_game() {
  Callbacks::attach(*library_);
  library_->init();
  const std::string& bytes = setup_.media.bytes;
  const retro_game_info game{game_path_.c_str(), bytes.data(), bytes.size(), nullptr};
  if (!library_->load_game(&game)) {
    const std::string given = file_name_of(game_path_);
    return bad_input(cat(setup_.media.path, ": the core ", name_, " cannot load this game",
                         given == file_name_of(setup_.media.path) ? "" : ", given as " + given));
  }
  LOCKSTEP_ASSIGN(const std::vector<unsigned> devices, ports_.choose_devices(name_));
  for (unsigned port = 0; port < devices.size(); ++port) {
    library_->set_controller_port_device(port, devices[port]);
  }
  retro_system_av_info av{};
  library_->get_system_av_info(&av);
  screen_.show(nullptr, av.geometry.base_width, av.geometry.base_height, 0);
  ports_.describe_core(name_, options_, av.geometry.base_width, av.geometry.base_height);
  const bool has_state = library_->serialize_size() > 0;  // This also makes mGBA finish its set-up.
  can_save_ = (has_state || (quirks_ & RETRO_SERIALIZATION_QUIRK_MUST_INITIALIZE) != 0) &&
              (quirks_ & RETRO_SERIALIZATION_QUIRK_INCOMPLETE) == 0;
  return find_memory();
}

std::span<std::uint8_t> Core::plain_ram(unsigned id) const {
  auto* bytes = static_cast<std::uint8_t*>(library_->get_memory_data(id));
  return {bytes, bytes == nullptr ? 0 : library_->get_memory_size(id)};
}

absl::Status Core::find_memory() {
  are_maps_new_ = false;
  const ShownMemory shown{name_, setup_.media.bytes, maps_,
                          [this](unsigned id) { return plain_ram(id); }};
  LOCKSTEP_ASSIGN(BusLayout layout, lay_out_bus(setup_.profile, shown, state_));
  memory_.set_layout(std::move(layout));
  return absl::OkStatus();
}

void Core::before_change() {
  rest_check_.before_call();
  state_.forget();
}

absl::Status Core::run_frame(const PadInput& input, Tick tick) {
  before_change();
  ports_.hold(input);
  // By ticks, since a save does not hold the number of frames.
  constexpr std::chrono::nanoseconds kNominalFrame(1'000'000'000 / 60);
  const std::chrono::nanoseconds now = kNominalFrame * static_cast<std::int64_t>(tick);
  {
    const VirtualTime clock(now);
    library_->run();
  }
  // Some cores have their memory only once they run.
  if (std::exchange(is_first_frame_, false) || are_maps_new_) LOCKSTEP_TRY(find_memory());
  rest_check_.after_frame(now + kNominalFrame);
  if (!rest_check_.has_failed()) return absl::OkStatus();
  return runtime_failure(cat("the core ", name_, " is still running after a frame has ended: ",
                             "another thread changes its memory, so no snapshot can be trusted"));
}

absl::Status Core::press_reset() {
  before_change();
  const VirtualTime clock({});
  library_->reset();
  return find_memory();
}

absl::Status Core::cycle_power() {
  before_change();
  const VirtualTime clock({});
  const std::span<std::uint8_t> before = plain_ram(RETRO_MEMORY_SAVE_RAM);
  const std::vector<std::uint8_t> battery(before.begin(), before.end());
  library_->unload_game();
  library_->deinit();
  maps_.clear();
  is_first_frame_ = true;
  LOCKSTEP_TRY(load_game());
  const std::span<std::uint8_t> after = plain_ram(RETRO_MEMORY_SAVE_RAM);
  std::copy_n(battery.begin(), std::min(battery.size(), after.size()), after.begin());
  state_.forget();
  return absl::OkStatus();
}

bool Core::has_portable_states() const {
  return (quirks_ & RETRO_SERIALIZATION_QUIRK_SINGLE_SESSION) == 0;
}

absl::Status Core::serialize(std::string& state) {
  rest_check_.before_call();
  const VirtualTime clock({});
  state.assign(library_->serialize_size(), '\0');
  if (!state.empty() && library_->serialize(state.data(), state.size())) return absl::OkStatus();
  const bool is_early = (quirks_ & RETRO_SERIALIZATION_QUIRK_MUST_INITIALIZE) != 0;
  return runtime_failure(cat("the core ", name_, " cannot save its state",
                             is_early ? " yet; let the scenario start with some frames" : ""));
}

absl::Status Core::unserialize(std::string_view state) {
  before_change();
  const VirtualTime clock({});
  if (library_->unserialize(state.data(), state.size())) return absl::OkStatus();
  return runtime_failure(cat("the core ", name_, " refuses the saved state"));
}

// A core hears of a key only when it moves, so the keys that are down belong to the state.
absl::Status Core::save(std::string& state) {
  if (!can_save_) return runtime_failure(cat("the core ", name_, " cannot save all of its state"));
  LOCKSTEP_TRY(serialize(state));
  const auto& keys = ports_.held().keys;
  if (setup_.profile.pads.has_keyboard())
    state.append(reinterpret_cast<const char*>(&keys), sizeof keys);
  return absl::OkStatus();
}

absl::Status Core::restore(std::string_view state) {
  if (PadInput input; setup_.profile.pads.has_keyboard() && state.size() > sizeof input.keys) {
    state.remove_suffix(sizeof input.keys);
    std::memcpy(&input.keys, state.data() + state.size(), sizeof input.keys);
    ports_.hold(input);
  }
  return unserialize(state);
}

absl::Status Core::load_start_state(std::string_view state) {
  absl::Status status = unserialize(state);
  for (const StateSignature& signature : kStateSignatures) {
    if (status.ok() || !state.starts_with(signature.start)) continue;
    return runtime_failure(cat(message_of(status), ", which a version of ", signature.core,
                               " has made; a state fits only the core that made it"));
  }
  return status;
}

}  // namespace lockstep
