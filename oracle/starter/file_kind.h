#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"

namespace lockstep {

/// What an original is, as far as choosing its runtime goes.
struct FileKind {
  enum class Family : std::uint8_t { console, linux_program, windows_program, dos_program };

  /// By its content, or else by the ending of its name. One that no runtime plays is bad input.
  static absl::StatusOr<FileKind> of(std::string_view bytes, const std::string& path);

  Family family = Family::console;
  std::string_view description;  ///< Such as "a Game Boy ROM".
  std::string_view system;       ///< For a console, these are the keys of its profile.
  std::string_view core;
};

}  // namespace lockstep
