#include "extract/mi/rom.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::mi {
namespace {

struct RomOrder {
  std::string_view name;
  std::string_view first_bytes;
  std::size_t reversed_unit;
};
constexpr std::array<RomOrder, 3> kRomOrders = {{{"z64", "\x80\x37\x12\x40", 1},
                                                 {"v64", "\x37\x80\x40\x12", 2},
                                                 {"n64", "\x40\x12\x37\x80", 4}}};

struct Release {
  std::string_view name;
  std::string_view game_code;
  std::string_view check_codes;
  std::string_view md5;
};
// From the ROM database of mupen64plus and the game codes of mpkedit.
constexpr std::array<Release, 7> kReleases = {{
    {"USA", "NMIE", "26035cf8802b9135", "eebdfbd7cb57202d70cfffcaaf55e93e"},
    {"Europe", "NMIP", "2256ecda71ab1b9c", "599b5d40b51f53c2c9a909e0139702fc"},
    {"France", "NMIF", "20095b34343d9e87", "fd0c0e8c523437f9b6b630e369fdfc69"},
    {"Germany", "NMID", "93eb3f7e81675e44", "4111482c92ee806484aaa2c210893a52"},
    {"Italy", "NMII", "eba949dc39baecbd", "66c7eb8148e0714b5a71f5717dff8642"},
    {"Spain", "NMIS", "5f6a04e2d4fa070d", "d1ba3b1899576a4b67908abb6544d75a"},
    {"Spain 1.1", "NMIS", "5f6ddea24dd9e759", "16a3143dc0e5fe6639f49db7a51d24d4"},
}};

const RomOrder* order_of(std::string_view bytes) {
  for (const RomOrder& order : kRomOrders) {
    if (bytes.starts_with(order.first_bytes)) return &order;
  }
  return nullptr;
}

// Empty where the system's policy has turned MD5 off.
std::string md5_hex(std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, EVP_md5(), nullptr) != 1)
    return "";
  return to_hex({reinterpret_cast<const char*>(digest.data()), size});
}

void identify(RomHeader& header) {
  const auto try_match = [&](const char* how, std::string_view Release::*field,
                             const std::string& value) {
    for (const Release& release : kReleases) {
      if (header.release || release.*field != value) continue;
      header.release = release.name;
      header.identified_by = how;
    }
  };
  try_match("md5", &Release::md5, header.md5);
  try_match("check_codes", &Release::check_codes, header.check_codes);
  try_match("game_code", &Release::game_code, header.game_code);
}

}  // namespace

std::optional<std::string_view> rom_byte_order(std::string_view bytes) {
  const RomOrder* order = order_of(bytes);
  return order ? std::optional(order->name) : std::nullopt;
}

absl::StatusOr<std::string> z64_image(std::string bytes, const std::string& name) {
  const CheckedReader file(bytes, name, ByteOrder::big);
  const RomOrder* order = order_of(bytes);
  if (!order) {
    return file.refusal(
        0, cat("not a Nintendo 64 ROM: expected 80371240, 37804012 or 40123780, found ",
               bytes.empty() ? "nothing" : to_hex(bytes.substr(0, 4))));
  }
  const std::size_t unit = order->reversed_unit;
  if (bytes.size() % unit != 0) {
    return file.refusal(bytes.size() / unit * unit,
                        cat("the size of a ROM in ", order->name, " order must divide by ", unit));
  }
  for (std::size_t at = 0; unit > 1 && at < bytes.size(); at += unit) {
    std::reverse(bytes.data() + at, bytes.data() + at + unit);
  }
  return bytes;
}

RomHeader read_rom_header(CheckedReader& rom, ImportResult& result) {
  RomHeader header;
  if (!rom.require(0, 0x40, "the ROM header")) return header;
  rom.at(0).u32();
  header.clock_rate = rom.u32();
  header.boot_address = rom.u32();
  header.library_release = rom.u32();
  header.check_codes = to_hex(rom.bytes(8));
  const std::string_view title = rom.at(0x20).bytes(20);
  header.title = title.substr(0, title.find_last_not_of(std::string_view(" \0", 2)) + 1);
  header.game_code = rom.at(0x3B).bytes(4);
  header.version = rom.u8();
  header.md5 = md5_hex(rom.all_bytes());
  identify(header);
  if (!header.release) {
    result.warn(rom, 0x3B, "this is not a known release of Mission: Impossible");
  } else if (header.identified_by != "md5") {
    result.warn(rom, 0,
                cat("the header is that of the ", *header.release,
                    " release, but the MD5 is not: a bad dump or a changed ROM"));
  }
  if (header.release && header.release != kReleases[0].name) {
    result.warn(rom, 0x3B, "the formats are known only for the USA release");
  }
  return header;
}

}  // namespace lockstep::mi
