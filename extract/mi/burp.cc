#include "extract/mi/burp.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "base/cat.h"
#include "base/check.h"
#include "base/text.h"
#include "extract/mi/model.h"
#include "extract/mi/script.h"

namespace lockstep::mi {
namespace {

constexpr std::string_view kBurpMagic = "Burp";
constexpr std::uint64_t kBurpHeaderSize = 8;
constexpr std::uint64_t kBurpEntrySize = 0x14;
constexpr std::uint64_t kMaxBurpEntries = 100'000;
constexpr std::uint64_t kTotalInEntryCaps = 16;

// Looks without counting anything as understood.
bool is_plausible_table(const CheckedReader& rom, std::uint64_t start, std::uint64_t count) {
  for (std::uint64_t index = 0; index < count; ++index) {
    const char method = rom.all_bytes()[start + index * kBurpEntrySize + 0x10];
    if (method == BurpEntry::kStored || method == BurpEntry::kDeflate) return true;
  }
  return false;
}

BurpArchive read_burp_table(CheckedReader& rom, std::uint64_t offset) {
  BurpArchive archive{offset, {}};
  rom.at(offset).expect(kBurpMagic, "an archive");
  archive.entries.resize(rom.u32());
  for (BurpEntry& entry : archive.entries) {
    entry.offset = rom.offset();
    entry.size = rom.u32();
    entry.stored.size = rom.u32();
    rom.skip(4);
    entry.stored.offset = offset + rom.u32();
    entry.method = rom.u8();
    rom.bytes(3);
  }
  return archive;
}

}  // namespace

std::vector<BurpArchive> find_archives(CheckedReader& rom, ImportResult& result) {
  const std::string_view bytes = rom.all_bytes();
  std::vector<BurpArchive> archives;
  std::optional<std::uint64_t> first_rejected;
  std::uint64_t entries_left = kMaxBurpEntries;
  for (std::size_t at = bytes.find(kBurpMagic); at != bytes.npos && rom.ok();
       at = bytes.find(kBurpMagic, at + 1)) {
    if (at % 4 != 0) continue;
    CheckedReader header(bytes.substr(at, kBurpHeaderSize), "", ByteOrder::big);
    const std::uint64_t count = header.at(4).u32();
    const bool fits =
        count <= entries_left && rom.holds(at + kBurpHeaderSize, count * kBurpEntrySize);
    if (fits) entries_left -= count;
    if (fits && is_plausible_table(rom, at + kBurpHeaderSize, count)) {
      archives.push_back(read_burp_table(rom, at));
    } else {
      result.warn(rom, at, cat("'Burp' is not followed by a usable table (count ", count, ")"));
      if (!first_rejected) first_rejected = at;
    }
  }
  if (archives.empty() && first_rejected) {
    rom.fail(*first_rejected, "no archive found: 'Burp' is not followed by a usable table");
  } else if (archives.empty()) {
    rom.fail(rom.size(), "no 'Burp' archive found up to the end of the ROM");
  }
  return archives;
}

BurpUnpacker::BurpUnpacker(CheckedReader& rom, std::uint64_t max_entry_bytes)
    : rom_(rom),
      max_entry_bytes_(max_entry_bytes),
      bytes_left_(kTotalInEntryCaps * std::max(max_entry_bytes, kDefaultMaxAssetBytes)) {}

absl::StatusOr<std::string> BurpUnpacker::unpack(const BurpEntry& entry) {
  const auto refuse = [&](const std::string& why) {
    return rom_.refusal(
        entry.offset, cat("the entry for the data at ", hex_number(entry.stored.offset), " ", why));
  };
  if (entry.method != BurpEntry::kStored && entry.method != BurpEntry::kDeflate) {
    return refuse(cat("has the unknown method ", +entry.method));
  }
  if (!rom_.holds(entry.stored.offset, entry.stored.size)) {
    return refuse(cat("needs ", counted(entry.stored.size, "byte"), ", but the ROM ends at ",
                      hex_number(rom_.size())));
  }
  if (entry.size > max_entry_bytes_) {
    return refuse(cat("would unpack to ", counted(entry.size, "byte"), ", above the cap of ",
                      with_commas(max_entry_bytes_), " (--max-size)"));
  }
  if (entry.method == BurpEntry::kStored && entry.size != entry.stored.size) {
    return refuse(cat("is stored, but its sizes differ: ", entry.size, " and ", entry.stored.size));
  }
  const std::uint64_t work = std::max(entry.size, entry.stored.size);
  if (work > bytes_left_) return refuse("exceeds the cap for the whole ROM (--max-size)");
  bytes_left_ -= work;
  if (entry.method == BurpEntry::kDeflate) return inflate_entry(entry);
  return std::string(rom_.at(entry.stored.offset).bytes(entry.size));
}

absl::StatusOr<std::string> BurpUnpacker::inflate_entry(const BurpEntry& entry) {
  const std::string_view input = rom_.at(entry.stored.offset).skip(entry.stored.size);
  std::string output(entry.size + 1, '\0');  // The extra byte shows a stream that is too long.
  z_stream stream{};
  LOCKSTEP_CHECK(inflateInit2(&stream, -MAX_WBITS) == Z_OK);
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
  const bool ended = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  const std::string damage = stream.msg != nullptr ? stream.msg : "";
  inflateEnd(&stream);
  output.resize(stream.total_out);
  if (ended && output.size() == entry.size) {
    rom_.at(entry.stored.offset).bytes(stream.total_in);
    return output;
  }
  std::string why = cat(ended ? "ends" : "is cut off", " after ", output.size(), " of");
  if (output.size() > entry.size) why = "holds more than";
  if (!damage.empty()) why = cat("is damaged (", damage, ") after ", output.size(), " of");
  return rom_.refusal(entry.stored.offset,
                      cat("the deflate stream ", why, " the ", counted(entry.size, "byte"),
                          " that its entry at ", hex_number(entry.offset), " declares"));
}

std::string_view classify_asset(std::string_view bytes) {
  if (bytes.starts_with(kScriptMagic)) return "script";
  if (!apparent_model_kind(bytes)) return "unknown";
  CheckedReader file(bytes, "", ByteOrder::big);
  const auto model = read_model(file);
  return model.ok() ? name_of(model->data.kind) : "unknown";
}

}  // namespace lockstep::mi
