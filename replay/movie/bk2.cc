#include "replay/movie/bk2.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/ascii.h"
#include "base/os/file.h"
#include "base/text.h"
#include "replay/movie/rom_checksum.h"
#include "replay/movie/text_lines.h"

namespace lockstep {
namespace {

constexpr unsigned kBk2Pads = 4;
constexpr std::array<std::string_view, 19> kBk2Buttons = {
    "a", "b", "select", "start", "up",   "down",   "left", "right", "l",  "r",
    "x", "y", "c",      "z",     "mode", "button", "b1",   "b2",    "run"};
// BizHawk logs these for every Game Boy Advance game, whether or not its cartridge has the sensor.
constexpr std::array<std::string_view, 4> kSensors = {"tilt x", "tilt y", "tilt z", "light sensor"};

class ZipArchive {
 public:
  static absl::StatusOr<ZipArchive> open(std::string_view bytes, const std::string& name) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
    zip_t* zip = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
    const std::string reason = zip_error_strerror(&error);
    zip_error_fini(&error);
    if (zip != nullptr) return ZipArchive(zip, name);
    zip_source_free(source);
    return bad_input(cat(name, ": the BK2 is damaged or cut off: ", reason));
  }

  [[nodiscard]] bool has(const char* entry) const {
    return zip_name_locate(zip_.get(), entry, kAnyCaseAndFolder) >= 0;
  }

  [[nodiscard]] absl::StatusOr<std::string> read(const char* entry) const {
    const auto fail = [&](const char* why) {
      return bad_input(cat(name_, ": ", entry, ": ", why));
    };
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen(zip_.get(), entry, kAnyCaseAndFolder), zip_fclose);
    if (file == nullptr) return fail(zip_strerror(zip_.get()));
    std::string bytes;
    std::array<char, 1 << 16> buffer;
    while (const zip_int64_t size = zip_fread(file.get(), buffer.data(), buffer.size())) {
      if (size < 0) return fail(zip_file_strerror(file.get()));
      bytes.append(buffer.data(), size);
      if (bytes.size() > kMaxWholeFileBytes) return fail("unpacks to more than 256 MiB");
    }
    return bytes;
  }

 private:
  static constexpr zip_flags_t kAnyCaseAndFolder = ZIP_FL_NOCASE | ZIP_FL_NODIR;
  ZipArchive(zip_t* zip, std::string name) : zip_(zip, zip_discard), name_(std::move(name)) {}

  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
  std::string name_;
};

struct LogColumn {
  enum class Kind : std::uint8_t { button, reset, power, sensor, other };

  std::string name;
  Kind kind = Kind::other;
  unsigned rank = 0;  // Of a button, among those of all pads.
  unsigned bit = 0;
  std::optional<bool> follows_bar;  // Unknown unless the key marks its groups.
};

std::string lower_case(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

absl::StatusOr<LogColumn> column_named(std::string_view name, const MovieLines& lines) {
  using enum LogColumn::Kind;
  LogColumn column{std::string(name)};
  const bool has_pad =
      name.size() > 3 && name[0] == 'P' && absl::ascii_isdigit(name[1]) && name[2] == ' ';
  const unsigned pad = has_pad ? name[1] - '1' : 0;
  const std::string word = lower_case(name.substr(has_pad ? 3 : 0));
  const auto* known = std::find(kBk2Buttons.begin(), kBk2Buttons.end(), word);
  if (known != kBk2Buttons.end() && pad < kBk2Pads) {
    column.kind = button;
    column.rank = pad * kBk2Buttons.size() + (known - kBk2Buttons.begin());
  } else if (word == "reset" || word == "power") {
    column.kind = word == "reset" ? reset : power;
  } else if (std::find(kSensors.begin(), kSensors.end(), word) != kSensors.end()) {
    column.kind = sensor;
  } else if (has_pad) {
    // A game can tell what is in a port, even if nobody touches it.
    return lines.error(name,
                       cat("the movie uses \"", excerpt(name, 60), "\"; only pads are supported"));
  }
  return column;
}

absl::StatusOr<std::vector<LogColumn>> read_log_key(const MovieLines& lines) {
  std::string_view rest = lines.line();
  std::vector<LogColumn> columns;
  if (rest.starts_with("LogKey:")) {
    rest.remove_prefix(rest.find(':') + 1);
  } else {  // stable-retro leaves out the console's group, which its rows do have.
    columns = {{"Reset", LogColumn::Kind::reset}, {"Power", LogColumn::Kind::power}};
  }
  const bool has_groups = std::ranges::count(rest, '#') > 1;
  while (!rest.empty()) {
    const bool opens_group =
        has_groups && rest.data() != lines.line().data() && *(rest.data() - 1) == '#';
    const std::string_view name = rest.substr(0, rest.find_first_of("|#"));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    if (name.empty()) continue;
    LOCKSTEP_ASSIGN(columns.emplace_back(), column_named(name, lines));
    if (has_groups) columns.back().follows_bar = opens_group;
  }
  return columns;
}

// Lists the buttons in one order, whatever the order of the columns.
absl::Status name_buttons(std::vector<LogColumn>& columns, const MovieLines& lines, Movie& movie) {
  for (unsigned rank = 0; rank < kBk2Pads * kBk2Buttons.size(); ++rank) {
    for (LogColumn& column : columns) {
      if (column.kind != LogColumn::Kind::button || column.rank != rank) continue;
      const std::string name =
          pad_button_name(rank / kBk2Buttons.size(), kBk2Buttons[rank % kBk2Buttons.size()]);
      if (!movie.buttons.empty() && movie.buttons.back() == name) {
        return lines.error(cat("\"", column.name, "\" is listed twice"));
      }
      column.bit = movie.buttons.size();
      movie.buttons.push_back(name);
    }
  }
  return movie.buttons.size() <= 64 ? absl::OkStatus() : lines.error("more than 64 buttons");
}

// Takes a character, or a sensor's padded number and comma, and says whether it is in use.
absl::StatusOr<bool> take_cell(const LogColumn& column, std::string_view& rest,
                               const MovieLines& lines) {
  if (!rest.empty() && column.follows_bar.value_or(rest[0] == '|') != (rest[0] == '|')) {
    return lines.error(rest,
                       cat("the frame's groups differ from the LogKey's at \"", column.name, "\""));
  }
  while (rest.starts_with('|')) rest.remove_prefix(1);
  const bool is_number = column.kind == LogColumn::Kind::sensor;
  const std::size_t size = is_number ? rest.find(',') + 1 : rest.empty() ? 0 : 1;
  if (size == 0) return lines.error(rest, cat("the frame ends before \"", column.name, "\""));
  const std::string_view cell = rest.substr(0, size);
  rest.remove_prefix(size);
  const bool is_used = is_number ? cell.find_first_not_of(" 0,") < size : cell != ".";
  if (is_used && (is_number || column.kind == LogColumn::Kind::other)) {
    return lines.error(cell, cat("the movie uses \"", column.name, "\", which is not supported"));
  }
  return is_used;
}

absl::StatusOr<MovieFrame> read_log_row(const std::vector<LogColumn>& columns,
                                        const MovieLines& lines) {
  using Console = MovieFrame::Console;
  MovieFrame frame;
  std::string_view rest = lines.line();
  for (const LogColumn& column : columns) {
    LOCKSTEP_ASSIGN(const bool is_used, take_cell(column, rest, lines));
    if (!is_used) continue;
    if (column.kind == LogColumn::Kind::button) {
      frame.held |= std::uint64_t{1} << column.bit;
    } else {
      const bool is_power = column.kind == LogColumn::Kind::power;
      frame.console = std::max(frame.console, is_power ? Console::power : Console::reset);
    }
  }
  if (rest.empty() || rest.find_first_not_of('|') != std::string_view::npos) {
    return lines.error(rest, cat("expected the frame to end with | after its ",
                                 counted(columns.size(), "column")));
  }
  return frame;
}

absl::Status read_input_log(MovieLines lines, Movie& movie) {
  std::vector<LogColumn> columns;
  while (lines.next() && lines.line() != "[/Input]") {
    if (lines.line() == "[Input]") continue;
    const bool is_frame = lines.line().starts_with('|');
    if (is_frame == columns.empty()) {
      return lines.error(is_frame ? "expected the LogKey before a frame" : "expected a frame");
    }
    if (is_frame) {
      LOCKSTEP_ASSIGN(movie.frames.emplace_back(), read_log_row(columns, lines));
    } else {
      LOCKSTEP_ASSIGN(columns, read_log_key(lines));
      LOCKSTEP_TRY(name_buttons(columns, lines, movie));
    }
  }
  return absl::OkStatus();
}

absl::Status read_bk2_header(MovieLines lines, Movie& movie) {
  while (lines.next()) {
    const std::string key = lower_case(lines.key());
    const std::string value = lower_case(lines.value());
    const bool is_set = value != "false" && value != "0";
    if ((key == "startsfromsavestate" || key == "startsfromsaveram") && is_set) {
      return lines.error(cat("the movie starts from a save state or from saved RAM (", lines.key(),
                             "), not from power-on"));
    }
    if (key == "gamename") movie.rom_name = lines.value();
    if (key == "sha1") movie.rom_checksum = parse_checksum(lines.value());
    if (key == "pal" && is_set) {
      movie.notes.push_back(cat(movie.path, " is a PAL movie: the core must be set to PAL too"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Movie> read_bk2(std::string_view bytes, const std::string& name) {
  LOCKSTEP_ASSIGN(const ZipArchive zip, ZipArchive::open(bytes, name));
  Movie movie{.path = name, .format = "bk2"};
  LOCKSTEP_ASSIGN(const std::string header, zip.read("Header.txt"));
  LOCKSTEP_TRY(read_bk2_header({header, name + ": Header.txt"}, movie));
  for (const char* state : {"Core.bin", "Core.bin.zst", "CoreText.txt"}) {
    if (!zip.has(state)) continue;
    return bad_input(
        cat(name, ": the movie starts from a save state (", state, "), not from power-on"));
  }
  LOCKSTEP_ASSIGN(const std::string log, zip.read("Input Log.txt"));
  LOCKSTEP_TRY(read_input_log({log, name + ": Input Log.txt"}, movie));
  return movie;
}

}  // namespace lockstep
