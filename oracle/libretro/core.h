#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/libretro/core_memory.h"
#include "oracle/libretro/screen.h"
#include "oracle/libretro/setup.h"

namespace lockstep {

/// A libretro core in this process, with its game loaded. Cores keep their state in globals and
/// call back without a context, so a process has one at most, and never unloads it.
class Core {
 public:
  /// `folder` is empty, and becomes the only one that the core is told about. The setup must
  /// outlive the core. Errors are bad input.
  static absl::StatusOr<std::unique_ptr<Core>> load(const LibretroSetup& setup,
                                                    const std::string& folder);
  ~Core();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] CoreMemory& memory() { return memory_; }
  [[nodiscard]] Screen& screen() { return screen_; }

  /// Ignores input.console.
  void run_frame(const PadInput& input);
  void press_reset();
  /// Switches the console off and on. Battery RAM survives.
  absl::Status cycle_power();

  [[nodiscard]] bool can_save() const { return can_save_; }
  absl::Status save(std::string& state);
  absl::Status restore(std::string_view state);

 private:
  struct Library;
  struct Callbacks;

  Core(const LibretroSetup& setup, std::string folder);
  absl::Status fill_folder(std::string_view extensions);
  absl::Status load_game();
  [[nodiscard]] absl::Status check_options() const;
  [[nodiscard]] std::span<std::uint8_t> plain_ram(unsigned id) const;
  void find_plain_ram();

  const LibretroSetup& setup_;
  std::string folder_;
  std::string game_path_;
  std::unique_ptr<Library> library_;
  std::string name_;
  std::string version_;
  std::map<std::string, std::vector<std::string>> option_choices_;  // The default comes first.
  CoreMemory memory_;
  Screen screen_;
  PadInput input_;
  bool can_save_ = false;
};

}  // namespace lockstep
