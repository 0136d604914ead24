#include "replay/movie/rom_checksum.h"

#include <openssl/evp.h>
#include <zlib.h>

#include "absl/strings/escaping.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::size_t kCrcSize = 4;
constexpr std::size_t kMd5Size = 16;
constexpr std::size_t kSha1Size = 20;

std::string checksum_of(std::string_view bytes, std::size_t size) {
  std::string sum(size, '\0');
  if (size == kCrcSize) {
    const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    for (std::size_t at = 0; at < size; ++at) sum[at] = static_cast<char>(crc >> (24 - 8 * at));
    return sum;
  }
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(sum.data()), nullptr,
             size == kMd5Size ? EVP_md5() : EVP_sha1(), nullptr);
  return sum;
}

// iNES has 16 bytes; a copier's header makes the size 512 more than a round number.
std::string_view without_header(std::string_view rom) {
  if (rom.starts_with("NES\x1A") && rom.size() >= 16) return rom.substr(16);
  return rom.size() % 1024 == 512 ? rom.substr(512) : rom;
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
  return sum.size() == kCrcSize || sum.size() == kMd5Size || sum.size() == kSha1Size ? sum : "";
}

std::string_view checksum_name(std::string_view checksum) {
  return checksum.size() == kCrcSize ? "CRC-32" : checksum.size() == kMd5Size ? "MD5" : "SHA-1";
}

bool rom_has_checksum(std::string_view rom, std::string_view checksum) {
  return checksum_of(without_header(rom), checksum.size()) == checksum ||
         checksum_of(rom, checksum.size()) == checksum;
}

std::string fm2_checksum(std::string_view rom) {
  return checksum_of(without_header(rom), kMd5Size);
}

}  // namespace lockstep
