#include "oracle/libretro/memory/bus_layout.h"

#include <libretro-common/libretro.h>

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/bank.h"

namespace lockstep {
namespace {

using Bytes = BusLayout::Bytes;
using Source = std::function<Bytes()>;
using Selector = std::function<std::optional<std::uint64_t>()>;

Bytes part_of(Bytes bytes, std::size_t offset, std::size_t size) {
  if (offset >= bytes.size()) return {};
  return bytes.subspan(offset, std::min(size, bytes.size() - offset));
}

std::uint64_t little_endian(Bytes bytes) {
  std::uint64_t number = 0;
  for (std::size_t at = bytes.size(); at-- > 0;) number = number << 8 | bytes[at];
  return number;
}

// The low `width` bytes, least significant first.
std::string bytes_of(std::uint64_t number, std::size_t width) {
  std::string bytes;
  for (; bytes.size() < width; number >>= 8) bytes += static_cast<char>(number & 0xFF);
  return bytes;
}

Source fixed_bytes(Bytes bytes) {
  return [bytes] { return bytes; };
}

Selector bits_of(Source source, unsigned mask) {
  return [source = std::move(source), mask]() -> std::optional<std::uint64_t> {
    const Bytes bytes = source();
    if (bytes.empty()) return std::nullopt;
    return bytes[0] & mask;
  };
}

class BusBuilder {
 public:
  BusBuilder(const LibretroProfile& profile, const ShownMemory& shown, CoreState& state)
      : profile_(profile),
        shown_(shown),
        state_(state),
        ram_(shown.plain(RETRO_MEMORY_SYSTEM_RAM)) {}

  absl::StatusOr<BusLayout> build() {
    const ConsoleSystem& system = profile_.system;
    layout_.fold = system.fold;
    layout_.word_size = system.word_size;
    layout_.maps = shown_.maps;
    layout_.plain_ram = {part_of(ram_, 0, system.ram_size), system.ram_address};
    for (const MappedMemory& mapped : profile_.memory) LOCKSTEP_TRY(add_mapped(mapped));
    use_named_spaces();
    if (system.name == "nes") lay_out_nes();
    if (system.name == "gb") lay_out_game_boy();
    if (system.name == "gba") lay_out_advance();
    if (system.name == "pce") lay_out_pc_engine();
    if (ram_.empty() && shown_.maps.empty()) find_ram_in_state();
    return std::move(layout_);
  }

 private:
  [[nodiscard]] Source in_state(std::string tag, std::size_t size, std::size_t skip = 0) const {
    return [&state = state_, field = CoreState::Field{std::move(tag), skip, size}]() mutable {
      return state.find(field);
    };
  }

  // Mednafen writes the length of a name, the name, and the size.
  [[nodiscard]] Source in_mednafen_state(std::string_view name, std::size_t size) const {
    return in_state(cat(bytes_of(name.size(), 1), name, bytes_of(size, 4)), size);
  }

  // Gambatte writes a name, a zero, and the size with its high byte first.
  [[nodiscard]] Source in_gambatte_state(std::string_view name, std::size_t size,
                                         std::size_t skip = 0, std::size_t used = 0) const {
    std::string tag = bytes_of(size, 4);
    std::ranges::reverse(tag);
    return in_state(cat(name, tag), used == 0 ? size : used, skip);
  }

  // After a restore, mGBA keeps battery RAM apart from the memory that it shows. Its state has a
  // fixed part, and then a list of further ones: a kind, a size and an offset.
  [[nodiscard]] Source in_mgba_battery(std::size_t fixed_size) const {
    return [&state = state_, fixed_size]() -> Bytes {
      constexpr std::uint64_t kBattery = 2;
      const Bytes whole = state.whole();
      for (std::size_t at = fixed_size;; at += 16) {
        const std::uint64_t kind = little_endian(part_of(whole, at, 4));
        if (kind == 0) return {};
        if (kind != kBattery) continue;
        return part_of(whole, little_endian(part_of(whole, at + 8, 8)),
                       little_endian(part_of(whole, at + 4, 4)));
      }
    };
  }

  [[nodiscard]] Source battery() const {
    return [plain = shown_.plain] { return plain(RETRO_MEMORY_SAVE_RAM); };
  }

  [[nodiscard]] Bytes map_at(std::uint64_t start) const {
    const auto found = std::ranges::find(shown_.maps, start, &BusLayout::Region::start);
    return found == shown_.maps.end() ? Bytes() : found->bytes;
  }

  void add(BusLayout::Window window) { layout_.windows.push_back(std::move(window)); }

  absl::Status add_mapped(const MappedMemory& mapped) {
    Source source = in_state(mapped.tag, mapped.size, mapped.skip);
    if (!mapped.space.empty()) {
      std::vector<std::string> spaces;
      for (const BusLayout::Region& map : shown_.maps) {
        if (!map.space.empty()) spaces.push_back(map.space);
      }
      const auto map = std::ranges::find(shown_.maps, mapped.space, &BusLayout::Region::space);
      if (map == shown_.maps.end()) {
        return bad_input(cat(mapped.place, ": the core has no such address space",
                             spaces.empty() ? "" : suggestion(mapped.space, spaces)));
      }
      layout_.own_windows.push_back({mapped.address, map->bytes.size(), fixed_bytes(map->bytes)});
      return absl::OkStatus();
    }
    // A core that cannot save before its first frame is asked again later.
    if (source().empty() && !state_.whole().empty()) {
      return bad_input(cat(mapped.place, ": the core's save state of ",
                           counted(state_.whole().size(), "byte"), " has no such part"));
    }
    layout_.own_windows.push_back({mapped.address, mapped.size, std::move(source)});
    return absl::OkStatus();
  }

  // Genesis Plus GX names each memory of its one bus. Spaces that overlap cannot be one bus.
  void use_named_spaces() {
    std::vector<BusLayout::Region>& maps = layout_.maps;
    for (const BusLayout::Region& map : maps) {
      const auto overlaps = [&](const BusLayout::Region& other) {
        return other.space != map.space && other.start - map.start < map.bytes.size();
      };
      if (map.space.empty() || std::ranges::any_of(maps, overlaps)) return;
    }
    const auto has_main_ram = [&](const BusLayout::Region& map) {
      return map.start == profile_.system.ram_address && map.bytes.data() == ram_.data();
    };
    if (std::ranges::none_of(maps, has_main_ram)) return;
    for (BusLayout::Region& map : maps) map.space.clear();
  }

  void lay_out_nes() {
    if (shown_.core != "Nestopia" && !map_at(0x6000).empty()) return;
    // What is smaller is an EEPROM, or lies at another address.
    const auto if_large = [](Bytes bytes) { return bytes.size() >= 0x800 ? bytes : Bytes(); };
    const Bytes shown = if_large(shown_.plain(RETRO_MEMORY_SAVE_RAM));
    if (shown_.core != "Nestopia") return add({0x6000, 0x2000, fixed_bytes(shown)});
    // Only the state has RAM without a battery: after a tag, its size plus one, and a flag.
    const Source header = in_state(std::string("WRM\0", 4), 5);
    add({0x6000, 0x2000, [=, &state = state_, size = std::optional<std::size_t>()]() mutable {
           if (!size) size = header().empty() ? 0 : little_endian(header().first(4)) - 1;
           if (*size <= shown.size() || header().empty() || header()[4] != 0) return shown;
           return if_large(
               part_of(state.whole(), header().data() + 5 - state.whole().data(), *size));
         }});
  }

  void lay_out_game_boy() {
    layout_.fold = [fold = profile_.system.fold](std::uint64_t address) {
      return address - split_bank(address).offset + fold(split_bank(address).offset);
    };
    const Bytes rom(reinterpret_cast<std::uint8_t*>(const_cast<char*>(shown_.rom.data())),
                    shown_.rom.size());
    const bool is_mgba = shown_.core == "mGBA";
    const bool is_gambatte = shown_.core == "Gambatte";
    // mGBA shows no plain RAM, and its maps are of one piece: bank 0, bank 1, and then the rest.
    const Bytes first = map_at(0xC000);
    const Bytes rest = map_at(0x10000);
    Bytes work = ram_;
    if (is_mgba && !first.empty()) {
      work = {first.data(), rest.data() == first.data() + 0x2000 ? 0x2000 + rest.size() : 0x2000};
    }
    const bool is_color = rom.size() > 0x143 && (rom[0x143] & 0x80) != 0 && work.size() >= 0x8000;
    const auto io_register = [&](std::size_t number) {
      return is_gambatte ? in_gambatte_state("hram", 0x200, 0x100 + number, 1)
                         : fixed_bytes(part_of(map_at(0xFF00), number, 1));
    };
    if (work.size() >= 0x2000) {
      add({0xD000, 0x1000, fixed_bytes(work.first(is_color ? 0x8000 : 0x2000)),
           bits_of(io_register(0x70), 7), 1});
      layout_.plain_ram.bytes = work.first(0x1000);
    }
    if (is_color) {
      const Source video = is_gambatte ? in_gambatte_state("vram", 0x4000)
                           : is_mgba   ? in_state("", 0x4000, 0x400)
                                       : fixed_bytes(shown_.plain(RETRO_MEMORY_VIDEO_RAM));
      add({0x8000, 0x2000, [video] { return video().size() == 0x4000 ? video() : Bytes(); },
           bits_of(io_register(0x4F), 1)});
    }
    if (rom.size() >= 0x8000) add({0x4000, 0x4000, fixed_bytes(rom), {}, 1, true});
    add_game_boy_cartridge_ram();
    if (is_gambatte && map_at(0xFF80).empty()) {
      add({0xFE00, 0xA0, in_gambatte_state("hram", 0x200, 0, 0xA0)});
      add({0xFF80, 0x80, in_gambatte_state("hram", 0x200, 0x180, 0x80)});
    }
  }

  void add_game_boy_cartridge_ram() {
    const Bytes shown = shown_.plain(RETRO_MEMORY_SAVE_RAM);
    const Bytes mapped = map_at(0xA000);
    const Bytes ram = shown.size() >= mapped.size() ? shown : mapped;
    if (shown_.core == "mGBA") {
      const Source saved = in_mgba_battery(0x11800);
      add({0xA000, 0x2000, [=] { return ram.empty() ? ram : part_of(saved(), 0, ram.size()); },
           bits_of(in_state("", 1, 0x16B), 0xFF)});
    } else if (shown_.core == "Gambatte") {
      add({0xA000, 0x2000, fixed_bytes(ram), bits_of(in_gambatte_state("rambank", 1), 0xFF)});
    } else {
      add({0xA000, 0x2000, fixed_bytes(ram)});
    }
  }

  void lay_out_advance() {
    // Some cores give the larger of the two RAMs as their plain one.
    if (ram_.size() == 0x40000) layout_.plain_ram = {ram_, 0x02000000};
    const Source saved = shown_.core == "mGBA" ? in_mgba_battery(0x61000) : battery();
    // What is smaller is an EEPROM, which has no addresses.
    add({0x0E000000, 0x10000, [saved] { return saved().size() >= 0x8000 ? saved() : Bytes(); }});
  }

  // A program's own addresses have 16 bits, of which the top three choose a page register.
  void lay_out_pc_engine() {
    const Source pages = in_mednafen_state("MPR", 8);
    layout_.fold = [pages, fold = profile_.system.fold](std::uint64_t address) {
      auto [page, offset] = split_bank(address);
      if (!page && offset <= 0xFFFF && !pages().empty()) page = pages()[offset >> 13];
      return fold(page ? *page << 13 | (offset & 0x1FFF) : address);
    };
    // The core shows a SuperGrafx's RAM even for a console that has a quarter of it.
    if (ram_.size() > 0x2000 && !in_mednafen_state("BaseRAM", 0x2000)().empty()) {
      layout_.plain_ram.bytes = ram_.first(0x2000);
    }
  }

  void find_ram_in_state() {
    const ConsoleSystem& system = profile_.system;
    const auto add_main = [&](Source source) {
      add({system.ram_address, system.ram_size, std::move(source)});
    };
    if (system.name == "psx") {
      add_main(in_mednafen_state("MainRAM.data8", system.ram_size));
      add({0x1F800000, 0x400, in_mednafen_state("ScratchRAM.data8", 0x400)});
    }
    if (system.name == "wswan") add_main(in_mednafen_state("RAM", system.ram_size));
    if (system.name == "vb") add_main(in_mednafen_state("WRAM", system.ram_size));
    if (system.name == "nds") {
      add_main(
          in_state(cat("WRAM", bytes_of(1, 4), bytes_of(system.ram_size, 4)), system.ram_size));
    }
  }

  const LibretroProfile& profile_;
  const ShownMemory& shown_;
  CoreState& state_;
  Bytes ram_;
  BusLayout layout_;
};

}  // namespace

absl::StatusOr<BusLayout> lay_out_bus(const LibretroProfile& profile, const ShownMemory& shown,
                                      CoreState& state) {
  return BusBuilder(profile, shown, state).build();
}

}  // namespace lockstep
