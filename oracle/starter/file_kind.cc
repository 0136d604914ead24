#include "oracle/starter/file_kind.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

using namespace std::string_view_literals;
using Family = FileKind::Family;

bool has_at(std::string_view bytes, std::size_t offset, std::string_view mark) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(mark);
}

// Little-endian, with zeros beyond the end.
std::size_t header_number(std::string_view bytes, std::size_t offset, std::size_t width) {
  std::size_t number = 0;
  while (width-- > 0)
    number = number << 8 |
             (offset + width < bytes.size() ? static_cast<std::uint8_t>(bytes[offset + width]) : 0);
  return number;
}

// Whether the bytes from `first` to `last`, which is their checksum, add up with 0x19 to 0.
bool has_nintendo_checksum(std::string_view bytes, std::size_t first, std::size_t last) {
  std::size_t sum = 0x19;
  for (std::size_t at = first; at <= last; ++at) sum += header_number(bytes, at, 1);
  return last < bytes.size() && sum % 256 == 0;
}

bool is_game_boy(std::string_view bytes) {
  return has_at(bytes, 0x104, "\xCE\xED\x66\x66") && has_nintendo_checksum(bytes, 0x134, 0x14D);
}

bool is_advance(std::string_view bytes) {
  return has_at(bytes, 0xB2, "\x96") && has_nintendo_checksum(bytes, 0xA0, 0xBD);
}

// The header's place depends on the mapping, and a copier may have put 512 bytes in front.
bool is_snes(std::string_view bytes) {
  return bytes.size() % 512 == 0 &&
         std::ranges::any_of(std::array{0x7FC0, 0xFFC0, 0x40FFC0}, [&](std::size_t header) {
           header += bytes.size() % 1024;
           return (header_number(bytes, header + 0x1C, 2) ^
                   header_number(bytes, header + 0x1E, 2)) == 0xFFFF &&
                  (header_number(bytes, header + 0x15, 1) & 0xE0) == 0x20 &&
                  header_number(bytes, header + 0x3C, 2) >= 0x8000;
         });
}

// 3 and 4 are for the Master System, and 5 to 7 for the Game Gear; 0 without a header.
std::size_t sega_region(std::string_view bytes) {
  for (const std::size_t header : {0x7FF0, 0x3FF0, 0x1FF0}) {
    if (has_at(bytes, header + bytes.size() % 1024, "TMR SEGA"))
      return header_number(bytes, header + bytes.size() % 1024 + 15, 1) >> 4;
  }
  return 0;
}

struct Console {
  FileKind kind;
  std::string_view endings;  // Each between a dot and a space.
  bool (*is_marked)(std::string_view bytes) = nullptr;
};

constexpr FileKind console(std::string_view description, std::string_view system,
                           std::string_view core) {
  return {Family::console, description, system, core};
}

// The longest marks come first.
constexpr Console kConsoles[] = {
    {console("a NES ROM", "nes", "nestopia"), ".nes .fds .unf ",
     [](std::string_view bytes) {
       return bytes.starts_with("NES\x1A") || bytes.starts_with("FDS\x1A") ||
              bytes.starts_with("UNIF");
     }},
    {console("a PlayStation program", "psx", "mednafen_psx"), ".psexe ",
     [](std::string_view bytes) { return bytes.starts_with("PS-X EXE"); }},
    {console("a Nintendo 64 ROM", "n64", "mupen64plus_next"), ".z64 .n64 .v64 ",
     [](std::string_view bytes) {
       return bytes.starts_with("\x80\x37\x12\x40") || bytes.starts_with("\x37\x80\x40\x12") ||
              bytes.starts_with("\x40\x12\x37\x80");
     }},
    {console("a Game Boy ROM", "gb", "gambatte"), ".gb .gbc .sgb ", is_game_boy},
    {console("a Nintendo DS ROM", "nds", "desmume"), ".nds ",
     [](std::string_view bytes) {
       return has_at(bytes, 0xC0, "\x24\xFF\xAE\x51") && has_at(bytes, 0x15C, "\x56\xCF");
     }},
    {console("a Genesis ROM", "genesis", "genesis_plus_gx"), ".md .gen .smd ",
     [](std::string_view bytes) {
       return has_at(bytes, 0x100, "SEGA") || has_at(bytes, 0x101, "SEGA");
     }},
    {console("a Game Gear ROM", "gamegear", "genesis_plus_gx"), ".gg ",
     [](std::string_view bytes) { return sega_region(bytes) >= 5; }},
    {console("a Master System ROM", "sms", "genesis_plus_gx"), ".sms ",
     [](std::string_view bytes) { return sega_region(bytes) != 0; }},
    {console("a Game Boy Advance ROM", "gba", "mgba"), ".gba ", is_advance},
    {console("a Super NES ROM", "snes", "bsnes_mercury_performance"), ".sfc .smc ", is_snes},
    {console("a PC Engine ROM", "pce", "mednafen_pce_fast"), ".pce "},
    {console("an Atari 2600 ROM", "atari2600", "stella"), ".a26 "},
    {console("a WonderSwan ROM", "wswan", "mednafen_wswan"), ".ws .wsc "},
    {console("a Virtual Boy ROM", "vb", "mednafen_vb"), ".vb .vboy "},
};

// A sheet names its console only within the disc's first track.
absl::StatusOr<FileKind> kind_of_disc(std::string_view sheet, const std::string& path) {
  const std::size_t begin = sheet.find('"') + 1;
  const std::string name(sheet.substr(begin, sheet.find('"', begin) - begin));
  if (begin == 0) return bad_input(cat(path, ": the cue sheet names no file in quotes"));
  LOCKSTEP_ASSIGN(const std::string track,
                  read_file(path_in(folder_of(path), name), std::size_t{1} << 30));
  const auto says = [&](std::string_view mark) {
    return std::string_view(track).substr(0, 1 << 16).find(mark) != std::string::npos;
  };
  if (says("SEGADISCSYSTEM")) return console("a Sega CD", "genesis", "genesis_plus_gx");
  if (says("PLAYSTATION") || says("Sony Computer"))
    return console("a PlayStation disc", "psx", "mednafen_psx");
  if (track.find("PC Engine CD-ROM") != std::string::npos)
    return console("a PC Engine CD", "pce", "mednafen_pce_fast");
  return bad_input(cat(path,
                       ": cannot tell which console this disc is for; for a PC's disc, install the "
                       "game and name its program"));
}

absl::StatusOr<FileKind> kind_of_exe(std::string_view bytes, const std::string& path) {
  const std::size_t header = header_number(bytes, 0x3C, 4);
  if (has_at(bytes, header, "PE\0\0"sv))
    return FileKind{Family::windows_program, "a Windows program"};
  // In a plain DOS program those four bytes are code or relocations, and mean nothing.
  const bool has_second_header = header_number(bytes, 0x18, 2) >= 0x40;
  if (has_second_header && has_at(bytes, header, "NE") &&
      header_number(bytes, header + 0x36, 1) != 1) {
    return bad_input(cat(path, ": this is a 16-bit Windows program, which no runtime plays"));
  }
  const bool is_extended =
      has_second_header && (has_at(bytes, header, "LE") || has_at(bytes, header, "LX"));
  return FileKind{Family::dos_program,
                  is_extended ? "a DOS program in protected mode" : "a DOS program"};
}

}  // namespace

absl::StatusOr<FileKind> FileKind::of(std::string_view bytes, const std::string& path) {
  const std::string name = absl::AsciiStrToLower(file_name_of(path));
  const std::string ending = name.substr(std::min(name.rfind('.'), name.size()));
  if (bytes.empty()) return bad_input(path + ": the file is empty");
  if (bytes.starts_with("\177ELF")) return FileKind{Family::linux_program, "a Linux program"};
  for (const std::string_view archive : {"PK\3\4"sv, "7z\xBC\xAF"sv, "Rar!"sv, "\x1F\x8B\x08"sv,
                                         "\xFD"
                                         "7zXZ"sv}) {
    if (bytes.starts_with(archive))
      return bad_input(path + ": this is an archive; unpack it, and name the ROM or the program");
  }
  if (bytes.starts_with("#!"))
    return bad_input(path + ": this is a script; name the program that it starts");
  const auto is_marked = [&](const Console& known) {
    return known.is_marked != nullptr && known.is_marked(bytes);
  };
  const auto is_named = [&](const Console& known) {
    return !ending.empty() && known.endings.find(ending + " ") != std::string::npos;
  };
  // Some Game Gear ROMs have a Master System's header.
  const Console* found = std::ranges::find_if(kConsoles, [&](const Console& known) {
    return is_named(known) &&
           (is_marked(known) || (known.kind.core == "genesis_plus_gx" && sega_region(bytes) != 0));
  });
  if (found != std::end(kConsoles)) return found->kind;
  if (bytes.starts_with("MZ") || bytes.starts_with("ZM")) return kind_of_exe(bytes, path);
  if (ending == ".com" && bytes.size() <= 0xFF00)
    return FileKind{Family::dos_program, "a DOS program"};
  if (ending == ".cue") return kind_of_disc(bytes, path);
  found = std::ranges::find_if(kConsoles, is_marked);
  if (found == std::end(kConsoles)) found = std::ranges::find_if(kConsoles, is_named);
  if (found != std::end(kConsoles)) return found->kind;
  return bad_input(path +
                   ": cannot tell what this is. Expected a Linux, Windows or DOS program, a cue "
                   "sheet, or a ROM; "
                   "one without a header needs its console's usual ending, such as .a26 or .pce");
}

}  // namespace lockstep
