#include "oracle/clock/virtual_clock.h"

#include "base/cat.h"
#include "base/embedded.h"
#include "base/os/file.h"
#include "base/os/file_watch.h"
#include "base/os/library.h"

namespace lockstep {

std::span<const EmbeddedFile> clock_libraries();

std::optional<std::string_view> clock_library(std::size_t word_size) {
  return find_embedded(clock_libraries(), cat("clock", 8 * word_size, ".so"));
}

bool has_virtual_clock() { return clock_library(8).has_value(); }

absl::Status add_virtual_clock(const std::string& program, std::size_t word_size,
                               std::uint64_t seed, const std::string& folder,
                               ProcessOptions& options) {
  const auto library = clock_library(word_size);
  if (!library) return bad_input("the virtual clock works only on x86 machines");
  const std::string path = path_in(absolute_path(folder), std::string(kClockLibraryName));
  LOCKSTEP_TRY(write_file(path, *library));
  std::string preload = cat("LD_PRELOAD=", path);
  for (const std::string& setting : options.environment) {
    if (setting.starts_with("LD_PRELOAD=")) preload = cat(setting, ":", path);
  }
  options.environment.push_back(preload);
  options.environment.push_back(cat("LOCKSTEP_CLOCK=", seed, ":", real_path(program)));
  return absl::OkStatus();
}

void VirtualTime::set(std::int64_t nanoseconds) {
  static const auto set_clock =
      reinterpret_cast<void (*)(long long)>(own_symbol("lockstep_set_clock"));
  if (set_clock != nullptr) set_clock(nanoseconds);
}

}  // namespace lockstep
