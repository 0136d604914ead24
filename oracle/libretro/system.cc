#include "oracle/libretro/system.h"

namespace lockstep {
namespace {

std::uint64_t fold_nes(std::uint64_t address) {
  return address < 0x2000 ? address & 0x7FF : address;
}

std::uint64_t fold_game_boy(std::uint64_t address) {
  return address >= 0xE000 && address < 0xFE00 ? address - 0x2000 : address;
}

std::uint64_t fold_advance(std::uint64_t address) {
  if (address >> 24 == 2) return address & 0x0203FFFF;
  if (address >> 24 == 3) return address & 0x03007FFF;
  if (address >> 24 != 6) return address;
  // Video RAM is 96 KiB in a space of 128, whose last quarter repeats the one before.
  address &= 0x0601FFFF;
  return address >= 0x06018000 ? address - 0x8000 : address;
}

std::uint64_t fold_snes(std::uint64_t address) {
  return (address & ~std::uint64_t{0xBF1FFF}) == 0 ? 0x7E0000 | (address & 0x1FFF) : address;
}

std::uint64_t fold_atari(std::uint64_t address) {
  return address <= 0xFFFF && (address & 0x1280) == 0x80 ? address & 0xFF : address;
}

std::uint64_t fold_master_system(std::uint64_t address) {
  return address >= 0xE000 && address <= 0xFFFF ? address - 0x2000 : address;
}

std::uint64_t fold_pc_engine(std::uint64_t address) {
  return address >> 15 == 0x1F0000 >> 15 ? 0xF80000 | (address & 0x7FFF) : address;
}

// The processor has 24 address lines, and extends the sign of a 16-bit pointer.
std::uint64_t fold_genesis(std::uint64_t address) {
  if (address > UINT32_MAX && address < ~std::uint64_t{UINT32_MAX}) return address;
  address &= 0xFFFFFF;
  return address >= 0xE00000 ? address | 0xFF0000 : address;
}

bool is_direct_mips_segment(std::uint64_t address) {
  return address >> 29 == 0 || address >> 29 == 4 || address >> 29 == 5;
}

std::uint64_t fold_playstation(std::uint64_t address) {
  if (!is_direct_mips_segment(address)) return address;
  const std::uint64_t physical = address & 0x1FFFFFFF;
  return physical < 0x800000 ? 0x80000000 | (physical & 0x1FFFFF) : physical;
}

// Addresses below 0x80000000 go through the TLB, but tools give physical ones in that form.
std::uint64_t fold_n64(std::uint64_t address) {
  const std::uint64_t physical = address & 0x1FFFFFFF;
  return is_direct_mips_segment(address) && physical < 0x800000 ? 0x80000000 | physical : address;
}

// Games put the ARM9's own fast memory over the other mirrors.
std::uint64_t fold_ds(std::uint64_t address) {
  return address >> 12 == 0x027FF || address >> 12 == 0x02FFF ? address & 0x023FFFFF : address;
}

std::uint64_t fold_virtual_boy(std::uint64_t address) {
  if (address > UINT32_MAX) return address;
  address &= 0x07FFFFFF;
  return address >> 24 == 5 ? address & 0x0500FFFF : address;
}

constexpr std::string_view kEightButtons = "a b select start up down left right";
constexpr std::string_view kTwelveButtons = "a b select start up down left right l r x y";

constexpr ConsoleSystem kSystems[] = {
    {"other", kTwelveButtons, "<u4"},
    {"nes", kEightButtons, "<u2", 0, 0x800, fold_nes},
    {"gb",
     kEightButtons,
     "<u2",
     0xC000,
     0x2000,
     fold_game_boy,
     1,
     0,
     DeviceKind::pad,
     {0xFF00, 0xFF80}},
    {"gba",
     "a b select start up down left right l r",
     "<u4",
     0x03000000,
     0x8000,
     fold_advance,
     1,
     0,
     DeviceKind::pad,
     {0x04000000, 0x05000000}},
    {"snes", kTwelveButtons, "<u3", 0x7E0000, 0x20000, fold_snes, 1, 16},
    {"atari2600", "b select start up down left right", "<u2", 0x80, 0x80, fold_atari},
    {"sms", "a b start up down left right", "<u2", 0xC000, 0x2000, fold_master_system},
    {"gamegear", "a b start up down left right", "<u2", 0xC000, 0x2000, fold_master_system},
    {"pce", kEightButtons, "<u2", 0xF80000, 0x8000, fold_pc_engine},
    {"genesis", "a=y b c=a start up down left right x=l y=x z=r mode=select", ">u4", 0xFF0000,
     0x10000, fold_genesis, 2, 16},
    {"psx", "cross=b circle=a square=y triangle=x select start up down left right l1=l r1=r l2 r2",
     "<u4", 0x80000000, 0x200000, fold_playstation},
    {"n64", "a=b b=y z=l2 start up down left right l r", ">u4", 0x80000000, 0x800000, fold_n64, 4,
     0, DeviceKind::analog},
    {"nds", kTwelveButtons, "<u4", 0x02000000, 0x400000, fold_ds, 1, 0, DeviceKind::pointer},
    {.name = "wswan",
     .buttons = "a b start up down left right y1=r2 y2=r y3=l2 y4=l",
     .pointer = "<u2",
     .ram_size = 0x10000,
     .bank_shift = 4},
    {"vb", "a b select start up down left right l r r_up=l2 r_down=l3 r_left=r2 r_right=r3", "<u4",
     0x05000000, 0x10000, fold_virtual_boy},
};

}  // namespace

std::span<const ConsoleSystem> ConsoleSystem::all() { return kSystems; }

}  // namespace lockstep
