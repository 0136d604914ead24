// Movie::load: tells a movie's format, and names those that we do not read.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/os/file.h"
#include "base/text.h"
#include "base/text/text_source.h"
#include "replay/movie/formats/readers.h"

namespace lockstep {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kReadFormats = "FM2, BK2, M64, LSMV, VBM, GMV, LTM and Doom's LMP";
constexpr std::string_view kReadExtensions[] = {"fm2",  "fm3", "bk2", "tasproj", "m64",
                                                "lsmv", "vbm", "gmv", "ltm",     "lmp"};

struct OtherFormat {
  std::string_view signature;  // Empty if only the file's name tells.
  std::string_view extension;
  std::string_view name;
  std::string_view remedy;
};

constexpr std::string_view kThroughBizHawk = "BizHawk imports it and saves a BK2";
constexpr OtherFormat kOtherFormats[] = {
    {"SMV\x1A", "smv", "a Snes9x movie (SMV)", kThroughBizHawk},
    {"FCM\x1A", "fcm", "an FCE Ultra movie (FCM)", "FCEUX converts it to FM2"},
    {"FMV\x1A", "fmv", "a Famtasia movie (FMV)", kThroughBizHawk},
    {"MMV\0"sv, "mmv", "a Dega movie (MMV)", kThroughBizHawk},
    {"PXM ", "pxm", "a PCSX movie (PXM)", kThroughBizHawk},
    {"PJM ", "pjm", "a PSXjin movie (PJM)", kThroughBizHawk},
    {"lsmv\x1A", "", "an lsnes movie in the binary form", "lsnes saves it as a zip too"},
    {"DTM\x1A", "dtm", "a Dolphin movie (DTM)"},
    {"CTM\x1B", "ctm", "a Citra movie (CTM)"},
    {"MDFNMOVI", "mcm", "a Mednafen movie (MCM)"},
    {"ZMV", "zmv", "a ZSNES movie (ZMV)"},
    {"VirtuaNES MV", "vmv", "a VirtuaNES movie (VMV)"},
    {"NSS\x1A", "nmv", "a Nintendulator movie (NMV)"},
    {"BSV1", "bsv", "a RetroArch movie (BSV)"},
    {"1VSB", "", "a RetroArch movie (BSV)"},
    {"2VSB", "replay", "a RetroArch replay"},
    {"MAMEINP", "inp", "a MAME recording (INP)"},
    {"MAMETAS", "mar", "a MAME-rr movie (MAR)"},
    {"FB1 ", "fbm", "a FinalBurn movie (FBM)"},
    {"JRSR", "jrsr", "a JPC-RR movie (JRSR)"},
    {"\x01PCSX2", "p2m2", "a PCSX2 movie (P2M2)"},
    {"fTw\x02", "wtf", "an Hourglass movie (WTF)"},
    {"FORM", "", "a ZDoom demo or another IFF file"},
    {"HLDEMO", "dem", "a demo of Quake or Half-Life (DEM)"},
    {"7z\xBC\xAF", "7z", "a 7-Zip archive", "unpack it first"},
    {"Rar!\x1A", "rar", "a RAR archive", "unpack it first"},
    {"", "bkm", "a movie of an early BizHawk (BKM)", kThroughBizHawk},
    {"", "dsm", "a DeSmuME movie (DSM)", kThroughBizHawk},
    {"", "mc2", "a Mednafen-rr or PCEjin movie (MC2)", kThroughBizHawk},
    {"", "ymv", "a Yabause movie (YMV)", kThroughBizHawk},
    {"", "mmo", "a Mesen movie (MMO)"},
    {"", "msm", "a Mesen-S movie (MSM)"},
    {"", "omr", "an openMSX replay (OMR)"},
};

std::string extension_of_movie(const std::string& path) {
  const std::string name = absl::AsciiStrToLower(file_name_of(path));
  return name.find('.') == std::string::npos ? "" : name.substr(name.rfind('.') + 1);
}

const OtherFormat* other_format_named(std::string_view extension) {
  const auto* found = std::ranges::find(kOtherFormats, extension, &OtherFormat::extension);
  return extension.empty() || found == std::end(kOtherFormats) ? nullptr : found;
}

// The extension that a text movie without a signature ought to have.
std::string_view extension_by_header(std::string_view text) {
  const std::string_view header = text.substr(0, 2048);
  const auto has = [&](std::string_view word) { return header.find(word) < header.size(); };
  if (has("MovieVersion BizHawk")) return "bkm";
  if (has("openmsx-serialize")) return "omr";
  if (has("romSerial") || has("useExtBios")) return "dsm";
  if (has("cdGameName")) return "ymv";
  return header.starts_with("version 1") && has("emuVersion") ? "mc2" : "";
}

absl::Status refuse_format(const OtherFormat* format, const Movie& movie) {
  if (format == nullptr) {
    return bad_input(cat(movie.path, ":1: byte 1: not a movie; Lockstep reads ", kReadFormats));
  }
  return bad_input(cat(
      movie.path, ": this is ", format->name, ", which is not supported; ",
      format->remedy.empty() ? cat("Lockstep reads ", kReadFormats) : std::string(format->remedy)));
}

bool is_tar_file(std::string_view bytes) {
  return bytes.size() >= 512 && bytes.substr(257, 5) == "ustar";
}

absl::Status read_any_movie(std::string_view bytes, const std::string& file, bool may_unpack,
                            Movie& movie);

// Movies are passed around in a zip file of their own.
absl::Status read_zipped_movie(std::string_view bytes, bool may_unpack, Movie& movie) {
  LOCKSTEP_ASSIGN(const MovieArchive zip,
                  MovieArchive::open(MovieArchive::Kind::zip, bytes, movie.path));
  if (zip.has("Input Log.txt") || zip.has("Header.txt")) return read_bk2(zip, movie);
  if (zip.has("gametype")) return read_lsmv(zip, movie);
  if (zip.has("GameSettings.txt")) return refuse_format(other_format_named("mmo"), movie);
  std::vector<std::string> names = zip.entries();
  std::erase_if(names, [](const std::string& name) {
    const std::string extension = extension_of_movie(name);
    return name.starts_with("._") || (std::ranges::count(kReadExtensions, extension) == 0 &&
                                      other_format_named(extension) == nullptr);
  });
  if (names.empty() || !may_unpack) return refuse_format(nullptr, movie);
  if (names.size() > 1) {
    return bad_input(cat(movie.path, ": the zip file holds several movies (",
                         excerpt(join(names, ", "), 200), "); unpack the one to play"));
  }
  LOCKSTEP_ASSIGN(const std::string inner, zip.read(names.front()));
  return read_any_movie(inner, names.front(), false, movie);
}

absl::Status read_any_movie(std::string_view bytes, const std::string& file, bool may_unpack,
                            Movie& movie) {
  std::string decoded;
  const auto decode = [&]() -> absl::Status {
    LOCKSTEP_ASSIGN(decoded, TextSource::decode(bytes, movie.path));
    bytes = decoded;
    return absl::OkStatus();
  };
  if (bytes.starts_with("\x1F\x8B")) LOCKSTEP_TRY(decode());
  if (bytes.starts_with("PK")) return read_zipped_movie(bytes, may_unpack, movie);
  if (bytes.starts_with("M64\x1A")) return read_m64(bytes, movie);
  if (bytes.starts_with("VBM\x1A")) return read_vbm(bytes, movie);
  if (bytes.starts_with("Gens Movie TEST")) return read_gmv(bytes, movie);
  if (is_tar_file(bytes)) return read_ltm(bytes, movie);
  for (const OtherFormat& other : kOtherFormats) {
    if (other.signature.empty() || !bytes.starts_with(other.signature)) continue;
    return refuse_format(&other, movie);
  }
  // A demo has no signature, and its first bytes could pass for text.
  if (!looks_like_lmp(bytes) && extension_of_movie(file) != "lmp") LOCKSTEP_TRY(decode());
  TextLines lines(bytes, movie.path);
  lines.next();
  if (lines.key() == "version" && lines.value() == "3") return read_fm2(bytes, movie);
  const std::string extension = extension_of_movie(file);
  if (looks_like_lmp(bytes) || extension == "lmp") return read_lmp(bytes, movie);
  for (const std::string_view name : {std::string_view(extension), extension_by_header(bytes)}) {
    if (const OtherFormat* other = other_format_named(name)) return refuse_format(other, movie);
  }
  return lines.key() == "version" ? read_fm2(bytes, movie) : refuse_format(nullptr, movie);
}

}  // namespace

absl::StatusOr<Movie> Movie::load(const std::string& path) {
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(path == "-" ? "/dev/stdin" : path));
  Movie movie{.path = path};
  LOCKSTEP_TRY(read_any_movie(bytes, path, true, movie));
  if (movie.size() == 0) return bad_input(cat(path, ": the movie has no frames"));
  movie.sort_buttons();
  movie.drop_idle_aim();
  return movie;
}

}  // namespace lockstep
