#include "games/efp/importer.h"

#include <doctest/doctest.h>

#include "base/os/file.h"

namespace lockstep::efp {
namespace {

std::string debian_efp_rom() { return read_file("/usr/share/nes/efp.nes").value(); }

std::string refusal_with(std::size_t offset, int byte) {
  std::string rom = debian_efp_rom();
  rom[offset] = static_cast<char>(byte);
  return message_of(import_rom(rom, "rom").status());
}

// Offsets are from a disassembly: the first script's instructions begin at 0x39E.
TEST_CASE("a damaged efp ROM is refused at the offset of the damage") {
  CHECK(refusal_with(0, 'X').starts_with("rom: offset 0x0: "));
  CHECK(refusal_with(0x39E, 0x07) == "rom: offset 0x39E: expected instruction 0, 1 or 2, found 7");
  CHECK(refusal_with(0x39F, 0x10) ==
        "rom: offset 0x39F: a wall of 16 cells from column 1, row 0 leaves the grid");
  CHECK(refusal_with(0x3A0, 0xF2) == "rom: offset 0x3A0: expected wall kind 0, 1 or 3, found 2");
  CHECK(refusal_with(0x3A7, 0x40).starts_with("rom: offset 0x3A7: expected the lap to end"));
  CHECK(refusal_with(0x400, 0x10).starts_with("rom: offset 0x3FF: the scripts' address"));
}

TEST_CASE("a cut-off efp ROM is refused") {
  const std::string rom = debian_efp_rom();
  REQUIRE(import_rom(rom, "rom").ok());
  for (const std::size_t size : {0, 3, 16, 0x400, 16'399}) {
    CHECK_FALSE(import_rom(rom.substr(0, size), "rom").ok());
  }
}

}  // namespace
}  // namespace lockstep::efp
