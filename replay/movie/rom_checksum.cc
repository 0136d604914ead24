#include "replay/movie/rom_checksum.h"

#include <openssl/evp.h>
#include <zlib.h>

#include <algorithm>
#include <bit>

#include "absl/strings/escaping.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::size_t kCrcSize = 4;
constexpr std::size_t kMd5Size = 16;
constexpr std::size_t kSha1Size = 20;
constexpr std::size_t kSha256Size = 32;

std::string checksum_of(std::string_view bytes, std::size_t size) {
  std::string sum(size, '\0');
  if (size == kCrcSize) {
    const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    for (std::size_t at = 0; at < size; ++at) sum[at] = static_cast<char>(crc >> (24 - 8 * at));
    return sum;
  }
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(sum.data()), nullptr,
             size == kMd5Size    ? EVP_md5()
             : size == kSha1Size ? EVP_sha1()
                                 : EVP_sha256(),
             nullptr);
  return sum;
}

// iNES has 16 bytes; a copier's header makes the size 512 more than a round number.
std::string_view without_header(std::string_view rom) {
  if (rom.starts_with("NES\x1A") && rom.size() >= 16) return rom.substr(16);
  return rom.size() % 1024 == 512 ? rom.substr(512) : rom;
}

// What FCEUX hashes of an iNES file: the program and the graphics, each filled up to a power of
// two, without a trainer or whatever follows them.
std::string nes_chips(std::string_view rom) {
  if (!rom.starts_with("NES\x1A") || rom.size() < 16) return std::string(without_header(rom));
  const auto header = [&](std::size_t at) { return std::size_t{std::uint8_t(rom[at])}; };
  const bool is_second_version = (header(7) & 12) == 8;
  const std::size_t high = is_second_version ? header(9) : 0;
  const std::size_t mapper =
      header(6) >> 4 | (header(7) & 0xF0) | (is_second_version ? header(8) & 15 : 0) << 8;
  const auto chip_size = [&](std::size_t low, std::size_t top, std::size_t bank) {
    if (top < 15) return (top << 8 | low) * bank;
    return (std::size_t{1} << std::min<std::size_t>(low >> 2, 24)) * (2 * (low & 3) + 1);
  };
  std::size_t program = chip_size(header(4), high & 15, 16 << 10);
  if (program == 0 && !is_second_version) program = 4 << 20;
  const std::size_t graphics = chip_size(header(5), high >> 4, 8 << 10);
  std::string_view rest = rom.substr(std::min<std::size_t>(header(6) & 4 ? 528 : 16, rom.size()));
  std::string chips;
  const auto add = [&](std::size_t size, bool keeps_size) {
    if (size == 0) return;
    const std::string_view part = rest.substr(0, keeps_size ? size : std::bit_ceil(size));
    rest.remove_prefix(part.size());
    chips.append(part).append(std::bit_ceil(size) - part.size(), '\xFF');
  };
  add(program, mapper == 53 || mapper == 198 || mapper == 228 || mapper == 547);
  add(graphics, false);
  return chips;
}

// An N64 ROM starts with 0x80 in the console's own byte order, which is the one that is hashed.
std::string in_n64_order(std::string_view rom) {
  std::string ordered(rom);
  const std::size_t swap = rom.substr(0, 4).find('\x80');
  if (swap >= 4 || rom.size() % 4 != 0) return ordered;
  for (std::size_t at = 0; at < rom.size(); ++at) ordered[at] = rom[at ^ swap];
  return ordered;
}

}  // namespace

std::string parse_checksum(std::string_view text) {
  const bool is_base64 = text.starts_with("base64:");
  text.remove_prefix(text.starts_with("0x") ? 2 : text.find(':') + 1);
  std::string sum;
  if (!is_base64) {
    sum = from_hex(text).value_or("");
  } else if (!absl::Base64Unescape(std::string(text), &sum)) {
    return "";
  }
  return checksum_name(sum).empty() ? "" : sum;
}

std::string_view checksum_name(std::string_view checksum) {
  const std::size_t size = checksum.size();
  if (size == kCrcSize) return "CRC-32";
  return size == kMd5Size      ? "MD5"
         : size == kSha1Size   ? "SHA-1"
         : size == kSha256Size ? "SHA-256"
                               : "";
}

bool rom_has_checksum(std::string_view rom, std::string_view checksum) {
  return checksum_of(without_header(rom), checksum.size()) == checksum ||
         checksum_of(rom, checksum.size()) == checksum ||
         checksum_of(rom.starts_with("NES\x1A") ? nes_chips(rom) : in_n64_order(rom),
                     checksum.size()) == checksum;
}

std::string fm2_checksum(std::string_view rom) { return checksum_of(nes_chips(rom), kMd5Size); }

}  // namespace lockstep
