#include "games/kgr/importer.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/text.h"

namespace lockstep::kgr {
namespace {

// The original also takes `a` for a brick and `b` for gold.
constexpr std::string_view kLayoutLetters = " MXFHZTNREab";

struct Line {
  [[nodiscard]] absl::Status refusal(std::string_view why) const {
    return bad_input(cat(file->name(), ":", number, ": ", why));
  }
  void mark_understood() const { file->at(offset).bytes(size); }

  CheckedReader* file;
  std::size_t number;
  std::size_t offset;
  std::size_t size;  ///< With its ending.
  std::string_view text;
};

std::vector<Line> lines_of(CheckedReader& file) {
  std::vector<Line> lines;
  const std::string_view bytes = file.all_bytes();
  for (std::size_t offset = 0; offset < bytes.size(); offset += lines.back().size) {
    const std::size_t end = std::min(bytes.find('\n', offset), bytes.size() - 1) + 1;
    std::string_view text = bytes.substr(offset, end - offset);
    while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
    lines.push_back({&file, lines.size() + 1, offset, end - offset, text});
  }
  return lines;
}

std::string_view trimmed(std::string_view text) {
  const absl::string_view inner = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {inner.data(), inner.size()};
}

std::optional<std::string_view> group_name(const Line& line) {
  const std::string_view text = trimmed(line.text);
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  return text.substr(1, text.size() - 2);
}

absl::StatusOr<int> number_in(const Line& line, std::string_view text, std::string_view what,
                              int least, int most) {
  int number = 0;
  if (absl::SimpleAtoi({text.data(), text.size()}, &number) && number >= least && number <= most)
    return number;
  return line.refusal(
      cat("expected ", what, " from ", least, " to ", most, ", found '", excerpt(text, 20), "'"));
}

absl::StatusOr<RuleSet> rule_set(const Line& line, char letter) {
  if (letter == 'T') return RuleSet::traditional;
  if (letter == 'K') return RuleSet::kgoldrunner;
  return line.refusal(
      cat("expected the rules T (84) or K (75), found '", printable({&letter, 1}), "'"));
}

absl::Status check_layout(const Line& line, std::string_view layout) {
  if (layout.size() != kCells) {
    return line.refusal(cat("expected a layout of ", kCells, " cells, found ", layout.size()));
  }
  if (layout.back() == static_cast<char>(Cell::damaged)) layout.remove_suffix(1);
  if (const std::size_t at = layout.find_first_not_of(kLayoutLetters); at != std::string::npos) {
    return line.refusal(cat("'", printable(layout.substr(at, 1)), "' in column ", at % kColumns + 1,
                            " of row ", at / kColumns + 1, " is no kind of cell"));
  }
  if (const auto heroes = std::ranges::count(layout, 'R'); heroes != 1) {
    return line.refusal(cat("expected one hero (R), found ", heroes));
  }
  if (const auto enemies = std::ranges::count(layout, 'E'); enemies > int{kMaxEnemies}) {
    return line.refusal(cat("expected at most ", kMaxEnemies, " enemies, found ", enemies));
  }
  return absl::OkStatus();
}

absl::Status read_pack_heading(const Line& line, Pack& pack) {
  const std::vector<std::string> words =
      absl::StrSplit(std::string(line.text), ' ', absl::SkipEmpty());
  if (words.size() < 4 || words[2].size() != 1 || !pack.prefix.empty()) {
    return line.refusal("expected one heading such as '// G020 T prefix N'");
  }
  LOCKSTEP_ASSIGN(pack.rules, rule_set(line, words[2][0]));
  pack.prefix = words[3];
  return absl::OkStatus();
}

absl::Status read_pack_line(const Line& line, Pack& pack) {
  const bool wants_layout = !pack.levels.empty() && pack.levels.back().layout.empty();
  if (line.text.starts_with("// G")) return read_pack_heading(line, pack);
  if (pack.prefix.empty()) return line.refusal("expected a heading such as '// G020 T prefix N'");
  if (line.text.starts_with("// .dwf ")) {
    (pack.levels.empty() ? pack.dig_while_falling : pack.levels.back().dig_while_falling) =
        !trimmed(line.text).ends_with(" false");
  } else if (wants_layout && line.text.starts_with("//  ")) {
    pack.levels.back().layout = line.text.substr(4);
    return check_layout(line, pack.levels.back().layout);
  } else if (!wants_layout && line.text.starts_with("// L")) {
    LOCKSTEP_ASSIGN(const int number,
                    number_in(line, trimmed(line.text.substr(4)), "a level", 1, 999));
    if (std::ranges::count(pack.levels, number, &PackLevel::number) != 0) {
      return line.refusal(cat("level ", number, " is here twice"));
    }
    pack.levels.push_back({number, "", pack.dig_while_falling});
  } else {
    return line.refusal(wants_layout ? "expected a layout" : "expected a level such as '// L001'");
  }
  return absl::OkStatus();
}

// KConfig's escapes.
std::string unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::optional<std::string> byte =
        text.starts_with("\\x") ? from_hex(text.substr(2, 2)) : std::nullopt;
    const bool space = text.starts_with("\\s");
    plain += byte ? *byte : space ? " " : std::string(1, text[0]);
    text.remove_prefix(byte ? 2 + 2 * byte->size() : space ? 2 : 1);
  }
  return plain;
}

// The size of the input's entry that starts with this byte, or 0 if none does.
std::size_t entry_size(int entry) {
  if (entry < code::kDirection) return 3;
  if (entry == code::kDigRight || entry == code::kDigLeft) return 1;
  if (entry <= code::kLastDirection) return 2;
  const bool known = (entry >= code::kMouse && entry <= code::kLaptop) ||
                     entry == code::kClickKeys || entry == code::kHoldKeys ||
                     entry == code::kGiveUp ||
                     (entry > code::kSpeed && entry <= code::kSpeed + kMaxSpeed);
  return known ? 1 : 0;
}

absl::Status check_input(const Line& line, const std::vector<std::uint8_t>& input) {
  for (std::size_t at = 0; at < input.size() && input[at] != 0 && input[at] != code::kEnd;) {
    const std::size_t size = entry_size(input[at]);
    if (size == 0 || at + size > input.size()) {
      return line.refusal(cat("number ", at + 1, " of Content, ", int{input[at]}, ", starts ",
                              size == 0 ? "no known entry" : "an entry that is cut short"));
    }
    at += size;
  }
  return absl::OkStatus();
}

// The keys of one recording, with the original's defaults.
class Group {
 public:
  explicit Group(const Line& heading) : heading_(heading) {}

  absl::Status add(const Line& line) {
    const std::size_t equals = line.text.find('=');
    if (equals == std::string::npos) return line.refusal("expected KEY=VALUE or [GROUP]");
    entries_.insert_or_assign(trimmed(line.text.substr(0, equals)),
                              Entry{line, trimmed(line.text.substr(equals + 1))});
    return absl::OkStatus();
  }

  absl::StatusOr<RecordedLevel> read() {
    RecordedLevel level;
    level.group = group_name(heading_).value_or("");
    LOCKSTEP_ASSIGN(const Entry layout, entry("Layout"));
    level.layout = unescaped(layout.value);
    LOCKSTEP_TRY(check_layout(layout.line, level.layout));
    LOCKSTEP_TRY(number("Width", kColumns, kColumns, "28").status());
    LOCKSTEP_TRY(number("Height", kRows, kRows, "20").status());
    LOCKSTEP_ASSIGN(const int rules, number("Rules", 'A', 'Z'));
    LOCKSTEP_ASSIGN(level.rules, rule_set(entry("Rules")->line, static_cast<char>(rules)));
    LOCKSTEP_ASSIGN(const Entry prefix, entry("Prefix"));
    level.prefix = prefix.value;
    LOCKSTEP_ASSIGN(level.number, number("Level", 0, 999, "1"));
    LOCKSTEP_ASSIGN(level.recording, recording());
    return level;
  }

 private:
  struct Entry {
    Line line;
    std::string_view value;
  };

  absl::StatusOr<Recording> recording() {
    Recording recording;
    LOCKSTEP_ASSIGN(recording.input, bytes("Content"));
    LOCKSTEP_TRY(check_input(entry("Content")->line, recording.input));
    LOCKSTEP_ASSIGN(recording.draws, bytes("Draws"));
    LOCKSTEP_ASSIGN(const int mode, number("Mode", 2, 4, "2"));
    LOCKSTEP_ASSIGN(const int key_option, number("KeyOption", 5, 6, "5"));
    recording.keyboard = mode == 3;
    recording.hold_keys = key_option == 6;
    LOCKSTEP_ASSIGN(recording.speed, number("Speed", 1, kMaxSpeed, "10"));
    LOCKSTEP_ASSIGN(recording.score,
                    number("Score", 0, std::numeric_limits<std::int32_t>::max() / 2, "0"));
    return recording;
  }

  absl::StatusOr<Entry> entry(std::string_view key, const char* otherwise = nullptr) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) {
      if (otherwise != nullptr) return Entry{heading_, otherwise};
      return heading_.refusal(cat("this recording has no ", key));
    }
    found->second.line.mark_understood();
    return found->second;
  }

  absl::StatusOr<int> number(std::string_view key, int least, int most,
                             const char* otherwise = nullptr) {
    LOCKSTEP_ASSIGN(const Entry found, entry(key, otherwise));
    return number_in(found.line, found.value, key, least, most);
  }

  absl::StatusOr<std::vector<std::uint8_t>> bytes(std::string_view key) {
    LOCKSTEP_ASSIGN(const Entry found, entry(key));
    std::vector<std::uint8_t> list;
    for (const auto word : absl::StrSplit(absl::string_view(found.value.data(), found.value.size()),
                                          ',', absl::SkipEmpty())) {
      LOCKSTEP_ASSIGN(const int byte,
                      number_in(found.line, {word.data(), word.size()}, "a byte", 0, 255));
      list.push_back(static_cast<std::uint8_t>(byte));
    }
    return list;
  }

  Line heading_;
  std::map<std::string_view, Entry> entries_;
};

}  // namespace

absl::StatusOr<Pack> read_pack(CheckedReader& file) {
  Pack pack;
  const std::vector<Line> lines = lines_of(file);
  for (const Line& line : lines) {
    if (!line.text.starts_with("// ")) continue;  // Names and hints.
    LOCKSTEP_TRY(read_pack_line(line, pack));
    line.mark_understood();
  }
  if (pack.levels.empty()) return bad_input(cat(file.name(), ": it holds no level"));
  if (pack.levels.back().layout.empty()) return lines.back().refusal("expected a layout");
  return pack;
}

std::vector<std::string> group_names(CheckedReader& file) {
  std::vector<std::string> names;
  for (const Line& line : lines_of(file)) {
    if (const std::optional<std::string_view> name = group_name(line)) names.emplace_back(*name);
  }
  return names;
}

absl::StatusOr<std::vector<RecordedLevel>> read_recordings(CheckedReader& file,
                                                           std::string_view only) {
  std::vector<Group> groups;
  bool wanted = only.empty();
  for (const Line& line : lines_of(file)) {
    const std::optional<std::string_view> name = group_name(line);
    if (name) wanted = only.empty() || name == only;
    if (!wanted) continue;
    if (name) groups.emplace_back(line);
    const std::string_view text = trimmed(line.text);
    if (name || text.empty() || text.starts_with('#')) {
      line.mark_understood();
    } else if (groups.empty()) {
      return line.refusal("expected a group such as [plws001]");
    } else {
      LOCKSTEP_TRY(groups.back().add(line));
    }
  }
  if (groups.empty()) return bad_input(cat(file.name(), ": it holds no recording"));
  std::vector<RecordedLevel> levels;
  for (Group& group : groups) {
    LOCKSTEP_ASSIGN(levels.emplace_back(), group.read());
  }
  return levels;
}

Level make_level(std::string_view layout, RuleSet rules, bool dig_while_falling) {
  Level level;
  level.rules = rules;
  level.dig_while_falling = dig_while_falling;
  for (int at = 0; at < kCells; ++at) {
    const Place place{at % kColumns + 1, at / kColumns + 1};
    char letter = layout[at];
    if (letter == 'R') level.hero = place;
    if (letter == 'E') level.enemies.push_back(place);
    if (letter == 'Z') level.hidden_ladders.push_back(place);
    if (letter == 'R' || letter == 'E' || letter == 'Z') letter = ' ';
    if (letter == 'a') letter = 'M';
    if (letter == 'b') letter = 'N';
    level.gold += letter == 'N' ? 1 : 0;
    level.cells.set(place.i, place.j, static_cast<Cell>(letter));
  }
  return level;
}

}  // namespace lockstep::kgr
