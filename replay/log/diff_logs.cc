#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "canonical/children.h"
#include "replay/log/cell.h"
#include "replay/log/diff.h"
#include "replay/log/log_state.h"
#include "replay/log/radix.h"

namespace lockstep::logs {
namespace {

constexpr std::size_t kLogShiftRows = 260;
constexpr std::size_t kFieldsWithNotes = 4;

std::string column_pointer(std::string_view name) {
  std::string pointer;
  append_pointer_token(pointer, name);
  return pointer;
}

// One side, a row at a time.
struct LogSide {
  absl::Status advance() {
    LOCKSTEP_ASSIGN(has_row, log.next(row.values));
    rows += has_row;
    if (has_row) project();
    return absl::OkStatus();
  }

  // Beside a table, nested values are read as that table's columns.
  void project() {
    if (columns.empty()) return;
    JsonWriter json;
    json.begin_object();
    for (const auto& [name, source] : columns) {
      const std::string_view value = field_at(row.values, source.pointer).value_or("null");
      if (value == "null") continue;
      const bool is_flag = source.flags_are_numbers && (value == "true" || value == "false");
      json.key(name).raw(is_flag ? (value == "true" ? "1" : "0") : value);
    }
    row.values = json.end_object().take();
  }

  [[nodiscard]] const Column* column(std::string_view pointer) {
    if (log.table() == nullptr) return nullptr;
    const auto& all = log.table()->columns();
    const auto found =
        std::ranges::find(all, pointer, [](const Column& one) { return column_pointer(one.name); });
    return found == all.end() ? nullptr : &*found;
  }

  struct Source {
    std::string pointer;
    bool flags_are_numbers;
  };

  Log& log;
  Reply row;
  bool has_row = false;
  std::uint64_t rows = 0;
  std::map<std::string, Source> columns;
  std::vector<std::string> unmatched;  // The pointers of what the other side has no column for.
};

class LogDiff {
 public:
  LogDiff(Log& expected, Log& actual, const DiffOptions& options, ReplayResult& result)
      : sides_{LogSide{expected}, LogSide{actual}},
        options_(options),
        replay_(options.replay),
        result_(result) {}

  absl::Status run() {
    LOCKSTEP_TRY(match_columns());
    LOCKSTEP_TRY(apply_offset());
    RunJudge judge(replay_, result_, options_.observer, ShiftDetector(kLogShiftRows));
    auto& [expected, actual] = sides_;
    Request step{.op = Request::Op::step, .command = {"row"}};
    while (expected.has_row && actual.has_row && judge.wants_more()) {
      step.sequence = expected.row.tick = actual.row.tick = expected.rows - 1;
      judge.begin_step(step, true);
      const bool had_diverged = result_.divergence.has_value();
      if (!had_diverged && replay_.mask.empty() && expected.row.values == actual.row.values) {
        judge.accept(step, expected.row, expected.row.values != "{}");
      } else {
        judge.judge(step, expected.row, actual.row, {step.sequence, step.sequence});
      }
      if (!had_diverged && result_.divergence) LOCKSTEP_TRY(add_row_notes());
      for (LogSide& side : sides_) LOCKSTEP_TRY(side.advance());
    }
    // Bad input outranks a divergence, so the rest is still read.
    for (LogSide& side : sides_) {
      while (side.has_row) LOCKSTEP_TRY(side.advance());
    }
    return finish(judge);
  }

 private:
  // The second table's columns take the names that the first gives them.
  void match_tables(TableLog& expected, TableLog& actual) {
    std::map<std::string, Column*> exact;
    std::multimap<std::string, Column*> plain;
    for (Column& column : expected.columns()) {
      column.is_used = false;
      exact.emplace(column.name, &column);
      plain.emplace(plain_name(column.name), &column);
    }
    for (Column& column : actual.columns()) {
      const auto found = exact.find(column.name);
      column.is_used = found != exact.end();
      if (column.is_used) found->second->is_used = true;
    }
    for (Column& column : actual.columns()) {
      const std::string name = plain_name(column.name);
      if (column.is_used || plain.count(name) != 1 || plain.find(name)->second->is_used) continue;
      Column& other = *plain.find(name)->second;
      column.name = other.name;
      column.is_used = other.is_used = true;
    }
    const std::vector<std::string> guessed =
        settle_radixes(expected, actual, options_.frame_offset);
    if (guessed.empty()) return;
    result_.add_caveat({Caveat::Kind::assumed,
                        cat("digits without a prefix were read as hexadecimal in ",
                            excerpt(join(guessed, ", "), 300), "; --decimal says otherwise")});
  }

  static void match_nested(TableLog& table, LogSide& nested) {
    const FieldNames fields(nested.row.values);
    std::set<std::string> taken;
    for (std::size_t at = 0; Column & column : table.columns()) {
      const std::optional<std::string> pointer = fields.find(column.name);
      const bool are_numbers = std::ranges::any_of(table.sample(), [&](const CsvRow& row) {
        return at < row.cells.size() && (row.cells[at] == "0" || row.cells[at] == "1");
      });
      ++at;
      column.is_used = pointer.has_value();
      if (!pointer) continue;
      nested.columns[column.name] = {*pointer, are_numbers};
      taken.insert(*pointer);
    }
    for_each_field(nested.row.values, [&](std::string_view pointer, std::string_view /*value*/) {
      if (!taken.contains(std::string(pointer))) nested.unmatched.emplace_back(pointer);
    });
    nested.project();
  }

  absl::Status match_columns() {
    TableLog* const tables[] = {sides_[0].log.table(), sides_[1].log.table()};
    if (tables[0] != nullptr && tables[1] != nullptr) match_tables(*tables[0], *tables[1]);
    for (const std::size_t at : {0, 1}) {
      if (tables[at] != nullptr) continue;
      LOCKSTEP_TRY(sides_[at].advance());
      if (tables[1 - at] != nullptr && sides_[at].has_row)
        match_nested(*tables[1 - at], sides_[at]);
      if (sides_[at].log.trace() != nullptr) {
        result_.add_caveat({Caveat::Kind::skipped,
                            cat("only the values of ", sides_[at].log.name(), " were compared")});
      }
    }
    for (const std::size_t at : {0, 1}) {
      if (tables[at] != nullptr) LOCKSTEP_TRY(begin_table(*tables[at], sides_[at]));
      std::vector<std::string>& unmatched = sides_[at].unmatched;
      std::erase_if(unmatched,
                    [&](const std::string& pointer) { return !replay_.mask.counts(pointer); });
      if (unmatched.empty()) continue;
      // What the expected side logs is what was to be verified.
      result_.add_caveat({Caveat::Kind::skipped,
                          cat("not compared, since only ", sides_[at].log.name(),
                              " has it: ", excerpt(join(unmatched, ", "), 300),
                              at == 0 ? "; --ignore or --rename settles that" : ""),
                          at == 0});
    }
    return absl::OkStatus();
  }

  absl::Status begin_table(TableLog& table, LogSide& side) {
    for (const Caveat& caveat : table.caveats()) result_.add_caveat(caveat);
    for (const Column& column : table.columns()) {
      if (!column.is_used) side.unmatched.push_back(column_pointer(column.name));
    }
    if (side.unmatched.size() < table.columns().size()) return side.advance();
    return bad_input(cat(result_.trace, " and ", result_.runtime, " have no column in common; ",
                         side.log.name(), " has ", excerpt(join(side.unmatched, ", "), 300),
                         ", and --rename gives one another name"));
  }

  [[nodiscard]] std::uint64_t offset_size() const {
    const auto bits = static_cast<std::uint64_t>(options_.frame_offset);
    return options_.frame_offset < 0 ? -bits : bits;
  }

  absl::Status apply_offset() {
    if (options_.frame_offset == 0) return absl::OkStatus();
    LogSide& moved = sides_[options_.frame_offset > 0 ? 1 : 0];
    const std::string first = moved.row.values;
    while (moved.has_row && moved.rows <= offset_size()) LOCKSTEP_TRY(moved.advance());
    if (!moved.has_row) return bad_input(cat("--frame-offset skips all of ", moved.log.name()));
    result_.add_caveat({Caveat::Kind::let_through,
                        cat("a frame offset of ", options_.frame_offset, " skips the first ",
                            counted(offset_size(), "row"), " of ", moved.log.name(),
                            ", and up to as many at the end of the other side")});
    // Where each side numbers its own rows, the offset itself has set those numbers apart.
    const std::string& other = sides_[options_.frame_offset > 0 ? 0 : 1].row.values;
    std::vector<std::string> ignored = replay_.mask.ignore.patterns();
    for (Children members(first); members.next();) {
      const std::string pointer = column_pointer(members.name());
      if (!is_counter_name(members.name()) || field_at(other, pointer) != members.value() ||
          field_at(moved.row.values, pointer) == members.value() || !replay_.mask.counts(pointer)) {
        continue;
      }
      ignored.push_back(pointer);
      result_.ignored.push_back(pointer);
      result_.add_caveat(
          {Caveat::Kind::skipped, cat("left out, since it numbers the rows: ", pointer)});
    }
    LOCKSTEP_ASSIGN(replay_.mask.ignore, PointerSet::parse(ignored));
    return absl::OkStatus();
  }

  // Two cells may differ only in how they are written.
  absl::Status add_field_note(const FieldDifference& field, std::vector<std::string>& notes) {
    if (!field.expected || !field.actual) return absl::OkStatus();
    const std::string* const values[] = {&*field.expected, &*field.actual};
    bool is_hex = false;
    for (const std::size_t at : {0, 1}) {
      const Column* column = sides_[at].column(field.path);
      const std::string& other = *values[1 - at];
      const std::string text = values[at]->starts_with('"') ? unquoted(*values[at]) : "";
      if (!text.empty() && is_number(other) && is_formatted_number(text)) {
        return bad_input(cat(
            sides_[at].log.place(), ": ", field.path, ": '", excerpt(text, 60),
            "' is text, where the other side has the number ", excerpt(other, 60),
            "; write numbers plainly, as in -1234.5, without thousands separators or brackets"));
      }
      if (column == nullptr) continue;
      is_hex |= column->is_hex || column->has_prefixes;
      const std::string_view cell = sides_[at].log.table()->cell(*column);
      if (column->is_sure || cell_json(cell, !column->is_hex) != other) continue;
      notes.push_back(cat("'", excerpt(cell, 60), "' in ", sides_[at].log.name(), " was read as ",
                          column->is_hex ? "hexadecimal" : "decimal", ". If it is not, pass ",
                          column->is_hex ? "--decimal " : "--hex ",
                          shell_quoted(cat(at == 0 ? "A:" : "B:", column->name)), "."));
    }
    const auto in_hex = [](const std::string& json) {
      std::uint64_t number = 0;
      const auto [end, error] = std::from_chars(json.data(), json.data() + json.size(), number);
      return error == std::errc() && *end == '\0' ? cat("0x", absl::Hex(number))
                                                  : excerpt(json, 60);
    };
    if (is_hex) {
      notes.push_back(cat("In hexadecimal, ", field.path, " is ", in_hex(*values[0]), " against ",
                          in_hex(*values[1]), "."));
    }
    const auto is_plain = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
    if (!std::ranges::all_of(*values[0] + *values[1], is_plain)) {
      notes.push_back(cat(field.path,
                          " holds characters outside ASCII. Texts are compared byte for byte, so "
                          "an accent that is stored apart from its letter makes them differ."));
    }
    return absl::OkStatus();
  }

  absl::Status add_row_notes() {
    Divergence& divergence = *result_.divergence;
    places_ = {sides_[0].log.place(), sides_[1].log.place()};
    divergence.notes.push_back(cat("The rows are ", places_[0], " and ", places_[1], "."));
    for (std::size_t at = 0; at < std::min(divergence.fields.size(), kFieldsWithNotes); ++at) {
      LOCKSTEP_TRY(add_field_note(divergence.fields[at], divergence.notes));
    }
    return absl::OkStatus();
  }

  void add_shift_note(const ShiftDetector::Shift& shift) {
    const std::string rows = counted(static_cast<std::uint64_t>(std::abs(shift.steps)), "row");
    std::vector<std::string>& notes = result_.divergence->notes;
    if (shift.fields.empty() && result_.divergence->tick > 0) {
      notes.push_back(
          shift.steps < 0
              ? cat(result_.runtime, " may have dropped ", rows, " from ", places_[0], " on.")
              : cat(result_.trace, " may have dropped ", rows, " from ", places_[1], " on."));
    }
    notes.push_back(cat("If the whole log is shifted, --frame-offset ",
                        options_.frame_offset + shift.steps, " lines the two up."));
  }

  absl::Status finish(RunJudge& judge) {
    if (sides_[0].rows == 0 && sides_[1].rows == 0)
      return bad_input(result_.trace + ": the log has no row of values");
    std::array frames = {sides_[0].rows, sides_[1].rows};
    const std::size_t moved = options_.frame_offset > 0 ? 1 : 0;
    frames[moved] -= offset_size();
    const std::uint64_t end = std::min(frames[0], frames[1]) + (moved == 0 ? offset_size() : 0);
    if (frames[1 - moved] - frames[moved] > offset_size()) {
      judge_lengths(frames[0], frames[1], {end, end}, replay_, judge, result_);
    }
    LOCKSTEP_TRY(judge.finish());
    if (judge.shift()) add_shift_note(*judge.shift());
    judge.conclude(result_.trace, result_.runtime, {});
    return absl::OkStatus();
  }

  std::array<LogSide, 2> sides_;
  const DiffOptions& options_;
  ReplayOptions replay_;
  ReplayResult& result_;
  std::array<std::string, 2> places_;  // Of the rows that diverge.
};

}  // namespace

absl::Status diff_logs(Log& expected, Log& actual, const DiffOptions& options,
                       ReplayResult& result) {
  return LogDiff(expected, actual, options, result).run();
}

}  // namespace lockstep::logs
