#include <algorithm>

#include "base/json_text.h"
#include "oracle/symbol_files/console_memory.h"
#include "oracle/symbol_files/readers.h"

namespace lockstep::symbol_files {
namespace {

// The older emulators write a note in the code page of Windows, which is mostly Latin-1.
std::string note_as_utf8(std::string_view note) {
  std::string text;
  while (!note.empty()) {
    const std::size_t size = utf8_sequence_length(note);
    const auto byte = static_cast<unsigned char>(note[0]);
    text += size > 0
                ? std::string(note.substr(0, size))
                : std::string{static_cast<char>(0xC0 | byte >> 6), static_cast<char>(byte & 0xBF)};
    note.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return text;
}

class WatchListReader {
 public:
  WatchListReader(TextLines lines, SymbolFile& file) : lines_(std::move(lines)), file_(file) {}

  absl::Status read() {
    while (lines_.next()) {
      const std::string_view line = trimmed(lines_.line());
      if (lines_.key() == "SystemID") {
        file_.system = system_of_platform(lines_.value());
      } else if (lines_.key() == "Domain") {
        usual_memory_ = lines_.value();
      } else if (const auto number = parse_integer<std::size_t>(line); number && rows_ == 0) {
        promised_rows_ = *number;  // Gens has a line for the kind of console before it.
      } else {
        LOCKSTEP_TRY(read_row(line));
      }
    }
    if (rows_ >= promised_rows_) return absl::OkStatus();
    return lines_.error(
        cat("the list is cut off: expected ", counted(promised_rows_, "row"), ", found ", rows_));
  }

 private:
  // ADDRESS SIZE TYPE IS_BIG_ENDIAN MEMORY NOTE, or else INDEX ADDRESS SIZE TYPE IS_SWAPPED NOTE.
  absl::Status read_row(std::string_view rest) {
    if (std::ranges::count(rest, '\t') < 2) {
      return expected(lines_, "a watch, with tabs between its fields", rest);
    }
    ++rows_;
    std::string_view address = take_until(rest, '\t');
    std::string_view size = trimmed(take_until(rest, '\t'));
    const bool has_index = size.size() > 1 && hex_number(size);
    if (has_index) address = std::exchange(size, trimmed(take_until(rest, '\t')));
    if (size == "S") return absl::OkStatus();  // A separator.
    const std::string_view type = trimmed(take_until(rest, '\t'));
    const std::string_view order = trimmed(take_until(rest, '\t'));
    if (!hex_number(address)) return expected(lines_, "an address in hex", address);
    if (size != "b" && size != "w" && size != "d")
      return expected(lines_, "the size b, w or d", size);
    if (type.size() != 1 || type.find_first_of("uhbs123f") != 0 || (type == "f" && size != "d")) {
      return expected(lines_, "a type such as u, s or h", type);
    }
    if (order != "0" && order != "1") return expected(lines_, "the byte order, 0 or 1", order);
    FileWatch watch{{.address = *hex_number(address), .line = lines_.number()}};
    watch.width = size == "b" ? 1 : size == "w" ? 2 : 4;
    // The digits stand for kinds of fixed point.
    watch.format = type == "f" ? 'f' : type.find_first_of("s123") == 0 ? 'i' : 'u';
    using enum FileWatch::Order;
    watch.order = has_index ? (order == "1" ? swapped : native) : order == "1" ? big : little;
    if (!has_index) {
      LOCKSTEP_ASSIGN(watch.symbol.memory, take_memory(rest));
    }
    watch.symbol.name = note_as_utf8(trimmed(rest));
    file_.watches.push_back(std::move(watch));
    return absl::OkStatus();
  }

  // The first versions of BizHawk named one memory for the whole list.
  absl::StatusOr<std::string> take_memory(std::string_view& rest) const {
    const bool has_field = rest.find('\t') < rest.size() || lines_.ends_in_tab();
    if (!has_field && !usual_memory_.empty() && !is_memory_name(rest)) return usual_memory_;
    const std::string_view memory = trimmed(take_until(rest, '\t'));
    if (memory.empty() && usual_memory_.empty())
      return expected(lines_, "the name of a memory", memory);
    return memory.empty() ? usual_memory_ : std::string(memory);
  }

  TextLines lines_;
  SymbolFile& file_;
  std::string usual_memory_;
  std::size_t promised_rows_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace

absl::Status read_watch_list(TextLines lines, SymbolFile& file) {
  return WatchListReader(std::move(lines), file).read();
}

}  // namespace lockstep::symbol_files
