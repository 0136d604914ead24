#include "oracle/symbol_files/console_memory.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::pair<std::string_view, std::string_view> kPlatformNames[] = {
    {"nes", "|nes|"},
    {"gb", "|gb|gbc|sgb|gameboy|gbcolor|"},
    {"gba", "|gba|gbadvance|"},
    {"snes", "|snes|"},
    {"genesis", "|gen|genesis|32x|"},
    {"sms", "|sms|sg|"},
    {"gamegear", "|gg|gamegear|"},
    {"atari2600", "|a26|atari2600|"},
    {"atari7800", "|a78|"},
    {"pce", "|pce|pcengine|pcecd|sgx|"},
    {"n64", "|n64|"},
    {"psx", "|psx|"},
    {"nds", "|nds|"},
    {"wswan", "|wswan|"},
    {"vb", "|vb|"}};

constexpr std::string_view kBusNames =
    "|system bus|system bus (21 bit)|m68k bus|arm9 system bus|g|reg|register|nesmemory|snesmemory|"
    "snesregister|gameboymemory|gbamemory|smsmemory|pcememory|wsmemory|";

// The part of a memory from `first` up to `end`, which the processor sees from `address` on.
struct MemoryWindow {
  std::string_view system;
  std::string_view names;
  std::uint64_t address;
  std::uint64_t end;
  std::uint64_t first = 0;
  std::uint64_t bank_size = 0;  // If banks of this size take turns there.
};

constexpr std::string_view kGameBoyRam = "|wram|main ram|gbworkram|gbwram|";
constexpr MemoryWindow kMemoryWindows[] = {
    {"nes", "|ram|main ram|r|nesinternalram|", 0, 0x800},
    {"nes", "|wram|battery ram|cartram|w|s|nesworkram|nessaveram|", 0x6000, 0x2000},
    {"gb", kGameBoyRam, 0xC000, 0x1000},
    {"gb", kGameBoyRam, 0xD000, 0x8000, 0x1000, 0x1000},
    {"gb", "|hram|zero page ram|gbhighram|gbhram|", 0xFF80, 0x80},
    {"gb", "|cartram|cart ram|battery ram|sram|gbcartram|gbsram|", 0xA000, 0x20000, 0, 0x2000},
    {"gb", "|vram|gbvideoram|", 0x8000, 0x4000, 0, 0x2000},
    {"gb", "|oam|gbspriteram|", 0xFE00, 0xA0},
    {"gba", "|ewram|combined wram|gbaextworkram|", 0x02000000, 0x40000},
    {"gba", "|combined wram|", 0x03000000, 0x48000, 0x40000},
    {"gba", "|iwram|gbaintworkram|", 0x03000000, 0x8000},
    {"gba", "|palram|gbapaletteram|", 0x05000000, 0x400},
    {"gba", "|vram|gbavideoram|", 0x06000000, 0x18000},
    {"gba", "|oam|gbaspriteram|", 0x07000000, 0x400},
    {"gba", "|rom|gbaprgrom|", 0x08000000, 0x2000000},
    {"gba", "|sram|gbasaveram|", 0x0E000000, 0x10000},
    {"snes", "|wram|work|snesworkram|", 0x7E0000, 0x20000},
    {"genesis", "|68k ram|main ram|", 0xFF0000, 0x10000},
    {"genesis", "|z80 ram|", 0xA00000, 0x2000},
    {"sms", "|main ram|smsworkram|", 0xC000, 0x2000},
    {"gamegear", "|main ram|smsworkram|", 0xC000, 0x2000},
    {"atari2600", "|main ram|", 0x80, 0x80},
    {"pce", "|main memory|pceworkram|", 0xF80000, 0x8000},
    {"n64", "|rdram|", 0x80000000, 0x800000},
    {"psx", "|mainram|main ram|", 0x80000000, 0x200000},
    {"psx", "|dcache|scratchpad|", 0x1F800000, 0x400},
    {"nds", "|main ram|", 0x02000000, 0x400000},
    {"wswan", "|ram|wsworkram|", 0, 0x10000},
    {"vb", "|wram|", 0x05000000, 0x10000}};

bool lists_name(std::string_view names, std::string_view name) {
  return names.find(cat("|", absl::AsciiStrToLower(std::string(name)), "|")) < names.size();
}

}  // namespace

std::string system_of_platform(std::string_view platform) {
  for (const auto& [system, names] : kPlatformNames) {
    if (lists_name(names, platform)) return std::string(system);
  }
  return "";
}

bool is_memory_name(std::string_view name) {
  const auto has_it = [&](const MemoryWindow& window) { return lists_name(window.names, name); };
  return name.size() > 1 &&
         (lists_name(kBusNames, name) || std::ranges::any_of(kMemoryWindows, has_it));
}

absl::StatusOr<BusPlace> place_on_bus(std::string_view system, std::string_view memory,
                                      std::uint64_t offset) {
  if (lists_name(kBusNames, memory)) return BusPlace{offset};
  const std::string name = absl::AsciiStrToLower(std::string(memory));
  bool is_known = false;
  for (const MemoryWindow& window : kMemoryWindows) {
    // Mesen's names begin with their console's.
    const bool fits = system.empty() ? name.starts_with(window.system) : system == window.system;
    if (!fits || !lists_name(window.names, memory)) continue;
    is_known = true;
    if (offset < window.first || offset >= window.end) continue;
    if (window.bank_size == 0) return BusPlace{window.address + offset - window.first};
    return BusPlace{window.address + offset % window.bank_size, offset / window.bank_size};
  }
  return bad_input(cat("it is in ", excerpt(memory, 40), ", ",
                       is_known ? "beyond the part that has an" : "which has no",
                       " address that Lockstep knows",
                       system.empty() ? "" : cat(" on the system ", system)));
}

}  // namespace lockstep
