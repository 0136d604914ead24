#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "evidence/import_result.h"

namespace lockstep::mi {

/// "z64", "v64" or "n64", if the bytes start as a Nintendo 64 ROM does.
[[nodiscard]] std::optional<std::string_view> rom_byte_order(std::string_view bytes);

/// The ROM in z64 order.
absl::StatusOr<std::string> z64_image(std::string bytes, const std::string& name);

struct RomHeader {
  std::string title;
  std::string game_code;
  std::string check_codes;
  std::uint32_t clock_rate = 0;
  std::uint32_t boot_address = 0;
  std::uint32_t library_release = 0;
  std::uint8_t version = 0;
  std::string md5;
  std::optional<std::string> release;
  /// "md5", which alone is conclusive, "check_codes" or "game_code".
  std::optional<std::string> identified_by;
};

/// Reads a z64 image's header and warns unless it is a known good dump of the USA release.
[[nodiscard]] RomHeader read_rom_header(CheckedReader& rom, ImportResult& result);

}  // namespace lockstep::mi
