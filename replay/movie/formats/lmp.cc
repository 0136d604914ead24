#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/json_writer.h"
#include "replay/movie/formats/readers.h"

namespace lockstep {
namespace {

enum LmpHeader : std::uint8_t {
  kLmpVersion,
  kLmpSkill,
  kLmpEpisode,
  kLmpMap,
  kLmpDeathmatch,
  kLmpRespawn,
  kLmpFast,
  kLmpNoMonsters,
  kLmpViewer,
  kLmpPlayers,
  kLmpHeaderSize = 13,
};

constexpr unsigned kFirstVanillaDemo = 104;
constexpr unsigned kLastVanillaDemo = 109;
constexpr unsigned kLongTicsDemo = 111;  // Two bytes for the turn.
constexpr unsigned kDefaultSkill = 2;
constexpr char kDemoEnd = '\x80';

// Empty for a format that we play.
std::string other_demo_format(unsigned version) {
  if ((version >= kFirstVanillaDemo && version <= kLastVanillaDemo) || version == kLongTicsDemo) {
    return "";
  }
  if (version <= 4) return "Doom 1.2 or earlier, Heretic or Hexen";
  if (version == 101) return "Strife";
  if (version == 110) return "TASDoom";
  if (version >= 200 && version <= 202) return "Boom";
  if (version == 203) return "MBF or LxDoom";
  if (version >= 210 && version <= 214) return "PrBoom";
  if (version == 221) return "MBF21";
  if (version == 255) return "an extended port, such as dsda-doom or Eternity";
  return cat("an unknown port (version ", version, ")");
}

Command play_command(int forward, int side, int turn, unsigned buttons) {
  JsonWriter json;
  json.begin_object().field("buttons", buttons).field("forward", forward);
  return {"play", json.field("side", side).field("turn", turn).end_object().take()};
}

absl::Status read_lmp_header(std::string_view bytes, Movie& movie) {
  const auto byte = [&](std::size_t at) { return little_endian_at(bytes, at, 1); };
  const std::string_view players = bytes.substr(kLmpPlayers, 4);
  if (const auto count = 4 - std::ranges::count(players, '\0'); count != 1 || players[0] == '\0') {
    return error_at_offset(
        movie, kLmpPlayers,
        unplayable(count > 1 ? cat("several players (", count, ")") : "no first player"));
  }
  if (byte(kLmpDeathmatch) != 0) {
    return error_at_offset(movie, kLmpDeathmatch, unplayable("deathmatch"));
  }
  if (byte(kLmpSkill) > 4) {
    return error_at_offset(movie, kLmpSkill, cat("expected a skill to 4, found ", byte(kLmpSkill)));
  }
  if (byte(kLmpVersion) < kLastVanillaDemo) {
    movie.add_note(cat("is a demo of Doom 1.", byte(kLmpVersion) - 100,
                       ", and may go out of step in a game that plays as 1.9 does"));
  }
  // Doom II leaves the episode at 1, and no episode has more than nine maps.
  if (byte(kLmpMap) <= 9 && byte(kLmpEpisode) > 0) {
    movie.scenario_names.push_back(cat("e", byte(kLmpEpisode), "m", byte(kLmpMap)));
  }
  if (byte(kLmpEpisode) <= 1 || byte(kLmpMap) > 9) {
    movie.scenario_names.push_back(absl::StrFormat("map%02d", byte(kLmpMap)));
  }
  movie.scenario_settings =
      cat(byte(kLmpSkill) == kDefaultSkill ? "" : cat("+skill=", byte(kLmpSkill)),
          byte(kLmpFast) == 0 ? "" : "+fast=1", byte(kLmpRespawn) == 0 ? "" : "+respawn=1",
          byte(kLmpNoMonsters) == 0 ? "" : "+nomonsters=1");
  return absl::OkStatus();
}

// PrBoom+ and its heirs put their command line after the last tic.
absl::Status read_lmp_footer(std::string_view bytes, std::size_t start, Movie& movie) {
  for (const std::string_view option : {"-solo-net", "-coop_spawns"}) {
    const std::size_t at = bytes.find(option, start);
    if (at < bytes.size()) return error_at_offset(movie, at, unplayable(option));
  }
  for (const std::string_view option : {"-file", "-deh"}) {
    if (bytes.find(cat(option, " "), start) == std::string_view::npos) continue;
    movie.add_note(cat("was recorded with ", option, ", so the game must load the same files"));
  }
  return absl::OkStatus();
}

}  // namespace

bool looks_like_lmp(std::string_view bytes) {
  if (bytes.size() <= kLmpHeaderSize) return false;
  const auto byte = [&](std::size_t at) { return little_endian_at(bytes, at, 1); };
  const unsigned version = byte(kLmpVersion);
  const bool has_booms_mark = version >= 200 && byte(1) == 0x1D;
  const bool is_extended = version == 255 && (bytes.substr(1).starts_with("PR+UM") ||
                                              bytes.substr(1).starts_with("ETERN") ||
                                              bytes.substr(1).starts_with("\035DSDA"));
  return has_booms_mark || is_extended ||
         (version >= kFirstVanillaDemo && version <= kLongTicsDemo && byte(kLmpSkill) <= 4 &&
          byte(kLmpEpisode) <= 9 && byte(kLmpViewer) <= 3);
}

absl::Status read_lmp(std::string_view bytes, Movie& movie) {
  movie.format = "lmp";
  LOCKSTEP_TRY(require_bytes(bytes, kLmpHeaderSize, "its header", movie));
  const unsigned version = little_endian_at(bytes, kLmpVersion, 1);
  if (const std::string other = other_demo_format(version); !other.empty()) {
    return error_at_offset(movie, 0,
                           cat("this is a demo of ", other,
                               ", which is not supported; Lockstep reads those of vanilla Doom"));
  }
  LOCKSTEP_TRY(read_lmp_header(bytes, movie));
  movie.idle = play_command(0, 0, 0, 0);
  const std::size_t size = version == kLongTicsDemo ? 5 : 4;
  std::size_t at = kLmpHeaderSize;
  for (; at + size < bytes.size() && bytes[at] != kDemoEnd; at += size) {
    const unsigned turn = little_endian_at(bytes, at + 2, size - 3) << 8 * (5 - size);
    movie.commands.push_back(
        play_command(static_cast<std::int8_t>(bytes[at]), static_cast<std::int8_t>(bytes[at + 1]),
                     static_cast<std::int16_t>(turn), little_endian_at(bytes, at + size - 1, 1)));
  }
  if (at == bytes.size() || bytes[at] != kDemoEnd) {
    return error_at_offset(movie, at, "the demo is cut off: it has no end mark (0x80)");
  }
  return read_lmp_footer(bytes, at, movie);
}

}  // namespace lockstep
