#pragma once

#include <string>
#include <string_view>

// A checksum here is raw bytes: 4 of CRC-32, 16 of MD5, 20 of SHA-1 or 32 of SHA-256.
namespace lockstep {

/// Reads hex, with or without "0x" or an algorithm's name and a colon, or "base64:...". Empty if it
/// is none of these.
[[nodiscard]] std::string parse_checksum(std::string_view text);
[[nodiscard]] std::string_view checksum_name(std::string_view checksum);

/// Emulators hash a ROM with or without its header; either will do.
[[nodiscard]] bool rom_has_checksum(std::string_view rom, std::string_view checksum);

/// The MD5 of a NES ROM's program and graphics, as FCEUX computes it.
[[nodiscard]] std::string fm2_checksum(std::string_view rom);

}  // namespace lockstep
