#pragma once

#include <atomic>
#include <string>
#include <vector>

#include <cstdint>
#include "base/status.h"

namespace lockstep {

/// A shared library in a linker namespace of its own, with its own copy of every library that it
/// needs. It shares no symbol with the program or with another Library, and is never unloaded.
class Library {
 public:
  /// One file is loaded once. Fails when the system has no namespace left, after about ten.
  static absl::StatusOr<Library> open(const std::string& path);

  /// In the program's own namespace instead, where a preloaded library serves it too.
  static absl::StatusOr<Library> open_shared(const std::string& path);

  /// Null if it has none of that name.
  [[nodiscard]] void* symbol(const char* name) const;
  /// Its file, then those that it has loaded so far, apart from the C and C++ runtimes.
  [[nodiscard]] std::vector<std::string> files() const;

  /// Grows with each library. A thread that sees it grow calls prepare_thread before using one.
  static inline std::atomic<unsigned> generation = 1;
  static void prepare_thread();

 private:
  explicit Library(void* handle) : handle_(handle) {}

  void* handle_;
};

/// Of the program or a preloaded library. Null if there is none of that name.
[[nodiscard]] void* own_symbol(const char* name);
/// The address at which the running program began.
[[nodiscard]] std::uint64_t own_entry_point();

}  // namespace lockstep
