#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/import_result.h"

namespace lockstep::mi {

inline constexpr std::uint64_t kDefaultMaxAssetBytes = 16 << 20;
inline constexpr std::uint64_t kLargestAssetCap = 1 << 30;

struct BurpEntry {
  static constexpr std::uint8_t kStored = 0;
  static constexpr std::uint8_t kDeflate = 4;

  std::uint64_t offset = 0;  ///< Of the entry itself.
  std::uint64_t size = 0;
  ByteRange stored;  ///< In the ROM. Not yet checked.
  std::uint8_t method = 0;
};

struct BurpArchive {
  std::uint64_t offset = 0;
  std::vector<BurpEntry> entries;
};

/// Every table behind a 4-aligned "Burp". A magic that has none is taken for chance, and gives a
/// warning; finding no archive at all is a refusal.
[[nodiscard]] std::vector<BurpArchive> find_archives(CheckedReader& rom, ImportResult& result);

/// Unpacks entries under a cap for each, and one for all together. A bad entry does no harm to
/// the reader or to other entries.
class BurpUnpacker {
 public:
  BurpUnpacker(CheckedReader& rom, std::uint64_t max_entry_bytes);
  absl::StatusOr<std::string> unpack(const BurpEntry& entry);

 private:
  absl::StatusOr<std::string> inflate_entry(const BurpEntry& entry);

  CheckedReader& rom_;
  std::uint64_t max_entry_bytes_;
  std::uint64_t bytes_left_;
};

/// "script", a model's kind or "unknown". Only what parses as a model counts as one.
[[nodiscard]] std::string_view classify_asset(std::string_view bytes);

}  // namespace lockstep::mi
