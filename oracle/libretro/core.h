#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/libretro/input/ports.h"
#include "oracle/libretro/memory/core_memory.h"
#include "oracle/libretro/rest_check.h"
#include "oracle/libretro/screen.h"
#include "oracle/libretro/setup.h"

namespace lockstep {

/// A libretro core in this process, with its game loaded. Cores keep their state in globals and
/// call back without a context, so a process has one at most, and never unloads it.
class Core {
 public:
  /// `folder` is empty, and becomes the only one that the core is told about. The setup must
  /// outlive the core. Errors are bad input.
  static absl::StatusOr<Core*> load(const LibretroSetup& setup, const std::string& folder,
                                    CaveatFile& caveats);
  ~Core();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] CoreMemory& memory() { return memory_; }
  [[nodiscard]] Screen& screen() { return screen_; }
  [[nodiscard]] Ports& ports() { return ports_; }

  /// Ignores input.console. It fails once the core has been seen to run between frames.
  absl::Status run_frame(const PadInput& input, Tick tick);
  absl::Status press_reset();
  /// Switches the console off and on. Battery RAM survives.
  absl::Status cycle_power();

  [[nodiscard]] bool can_save() const { return can_save_; }
  /// Whether a state also restores in another process.
  [[nodiscard]] bool has_portable_states() const;
  absl::Status save(std::string& state);
  absl::Status restore(std::string_view state);
  /// Restores the core's own state, as any front end saves it.
  absl::Status load_start_state(std::string_view state);

 private:
  struct Library;
  struct Callbacks;

  Core(const LibretroSetup& setup, std::string folder, CaveatFile& caveats);
  absl::Status fill_folder(std::string_view extensions);
  absl::Status load_game();
  absl::Status serialize(std::string& state);
  absl::Status unserialize(std::string_view state);
  void before_change();
  [[nodiscard]] std::span<std::uint8_t> plain_ram(unsigned id) const;
  absl::Status find_memory();

  const LibretroSetup& setup_;
  std::string folder_;
  std::string game_path_;
  std::unique_ptr<Library> library_;
  std::string name_;
  std::string version_;
  CoreOptions options_;
  Ports ports_;
  std::vector<BusLayout::Region> maps_;
  bool are_maps_new_ = false;
  bool is_first_frame_ = true;
  CoreState state_;
  CoreMemory memory_;
  RestCheck rest_check_;
  Screen screen_;
  std::uint64_t quirks_ = 0;
  bool can_save_ = false;
};

}  // namespace lockstep
