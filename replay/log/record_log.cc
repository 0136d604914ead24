#include "replay/log/record_log.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/canonical_json.h"
#include "canonical/children.h"
#include "oracle/model/compiled_game.h"
#include "replay/drive/cursor.h"
#include "replay/judge/comparison.h"
#include "replay/log/cell.h"

namespace lockstep::logs {
namespace {

constexpr std::size_t kRowsTried = 200;

struct LoggedRow {
  std::string place;
  std::string cells;
  Command command;
  std::string values;
  std::optional<std::uint64_t> counter;
};

// Answers a recorder with the state that it is handed.
class LoggedGame final : public OracleAdapter {
 public:
  LoggedGame(Hello hello, const Reply& state) : hello_(std::move(hello)), state_(state) {}

  absl::StatusOr<Hello> handshake() override { return hello_; }
  absl::Status reset(const Start& /*start*/, Reply& reply) override { return snapshot(reply); }
  absl::Status execute(std::uint64_t /*sequence*/, Tick /*tick*/, const Command& /*command*/,
                       Reply& reply) override {
    return snapshot(reply);
  }
  absl::Status snapshot(Reply& reply) override {
    reply = state_;
    return absl::OkStatus();
  }

 private:
  Hello hello_;
  const Reply& state_;
};

class LogRecorder {
 public:
  LogRecorder(Log& log, const RecordLogOptions& options)
      : log_(log), options_(options), start_(options.start) {}

  absl::StatusOr<Recording> run(const Runtime* model, const std::string& trace) {
    if (model != nullptr) LOCKSTEP_TRY(ask_model(*model));
    LOCKSTEP_TRY(read_opening());
    timing_ = options_.timing.value_or(RowTiming::after);
    if (model_ && !options_.timing) LOCKSTEP_TRY(choose_timing());
    if (model_) LOCKSTEP_TRY(model_->close());
    if (timing_ != RowTiming::after) {
      last_ = std::move(rows_.front());
      rows_.pop_front();
      show(*last_);
    }
    LOCKSTEP_ASSIGN(Session session,
                    Session::open(std::make_unique<LoggedGame>(hello_, state_), log_.name()));
    JsonWriter source;
    source.begin_object().field("log", file_name_of(log_.name())).end_object();
    LOCKSTEP_ASSIGN(Recording recording,
                    record(session, start_, [this](Session&) { return next_command(); }, trace,
                           {.hash_only = options_.hash_only,
                            .source = source.take(),
                            .values_only = options_.values_only}));
    for (const std::vector<Caveat>& more : {caveats_, inputs_->caveats()}) {
      recording.caveats.insert(recording.caveats.end(), more.begin(), more.end());
    }
    return recording;
  }

 private:
  struct Field {
    std::string pointer;
    bool is_flag = false;
    std::optional<double> scale;
  };

  absl::Status ask_model(const Runtime& runtime) {
    LOCKSTEP_ASSIGN(model_, Cursor::open(runtime, {.start = start_}));
    LOCKSTEP_TRY(model_->reset());
    start_ = model_->session().start();
    shape_ = model_->state().values;
    hello_.game = model_->hello().game;
    hello_.volatile_fields = model_->hello().volatile_fields;
    LOCKSTEP_ASSIGN(ScenarioInfo info, model_->session().describe());
    known_.samples = std::move(info.commands);
    if (known_.samples.empty() && model_->hello().can("legal")) {
      LOCKSTEP_ASSIGN(known_.samples, model_->legal());
    }
    if (runtime.compiled() == nullptr) return absl::OkStatus();
    for (const Signature& command : runtime.compiled()->description().commands) {
      for (const Parameter& parameter : command.parameters) {
        if (parameter.type == Parameter::Type::set) known_.buttons = parameter.names;
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> read_cells() {
    std::string cells;
    LOCKSTEP_ASSIGN(const bool has_row, log_.next(cells));
    if (has_row) rows_.push_back({log_.place(), std::move(cells)});
    return has_row;
  }

  absl::Status read_opening() {
    std::set<std::string> names;
    if (TableLog* table = log_.table()) {
      caveats_ = table->caveats();
      for (const Column& column : table->columns()) names.insert(column.name);
      opening_columns_ = table->columns();
    }
    for (bool has_row = true; has_row && rows_.size() < kRowsTried;) {
      LOCKSTEP_ASSIGN(has_row, read_cells());
    }
    if (rows_.empty()) return bad_input(log_.name() + ": the log has no row of values");
    for (const LoggedRow& row : rows_) {
      for (Children cells(row.cells); cells.next();) names.insert(cells.name());
    }
    const std::vector<std::string> columns(names.begin(), names.end());
    const FieldNames state(shape_);
    absl::StatusOr<LogInputs> inputs = LogInputs::find(columns, options_.inputs, known_, state);
    LOCKSTEP_TRY(at_place(log_.name(), inputs.status()));
    inputs_ = *std::move(inputs);
    LOCKSTEP_TRY(map_fields(columns, state));
    LOCKSTEP_TRY(take_scales(columns));
    note_guessed_radixes();
    for (LoggedRow& row : rows_) LOCKSTEP_TRY(at_place(row.place, convert(row)));
    return absl::OkStatus();
  }

  absl::Status map_fields(const std::vector<std::string>& columns, const FieldNames& state) {
    std::vector<std::string> pointers;
    for (const std::string& column : columns) {
      if (inputs_->has(column)) continue;
      std::optional<std::string> pointer = pointer_of_column(column);
      if (!shape_.empty() && !field_at(shape_, *pointer)) pointer = state.find(column);
      if (is_counter_name(column) && (shape_.empty() || !pointer)) {
        if (counter_.empty() || plain_name(column) == "tick") counter_ = column;
      } else if (!pointer) {
        left_out_.push_back(column);
      } else if (std::ranges::count(pointers, *pointer) > 0) {
        return bad_input(
            cat(log_.name(), ": two columns both mean ", *pointer, "; --rename tells them apart"));
      } else {
        const std::string_view shape = field_at(shape_, *pointer).value_or("");
        fields_[column] = {*pointer, shape == "true" || shape == "false"};
        pointers.push_back(*pointer);
      }
    }
    const std::string remedy = "; --rename COLUMN=POINTER says which field a column is";
    if (fields_.empty())
      return bad_input(cat(log_.name(), ": no column holds a value of the state", remedy));
    if (!left_out_.empty()) {
      caveats_.push_back(
          {Caveat::Kind::skipped, cat("left out, since the model has no such value: ",
                                      excerpt(join(left_out_, ", "), 300), remedy)});
    }
    const std::vector<std::string> unlogged = parts_without(shape_, pointers);
    if (!unlogged.empty()) {
      caveats_.push_back({Caveat::Kind::skipped,
                          cat("the log lacks these values, so the trace lists them as volatile: ",
                              excerpt(join(unlogged, ", "), 300))});
    }
    hello_.volatile_fields.insert(hello_.volatile_fields.end(), unlogged.begin(), unlogged.end());
    LOCKSTEP_ASSIGN(dropped_, PointerSet::parse(hello_.volatile_fields));
    return absl::OkStatus();
  }

  absl::Status take_scales(const std::vector<std::string>& columns) {
    for (const std::string& word : options_.scales) {
      const std::string name = word.substr(0, word.rfind('='));
      double factor = 0;
      if (name == word || !absl::SimpleAtod(word.substr(name.size() + 1), &factor) ||
          !std::isnormal(factor)) {
        return bad_input(cat("--scale: expected COLUMN=FACTOR, found '", excerpt(word, 60), "'"));
      }
      if (!fields_.contains(name)) {
        return bad_input(cat("--scale: no column of values is named '", excerpt(name, 60), "'",
                             suggestion(name, columns)));
      }
      fields_[name].scale = factor;
    }
    return absl::OkStatus();
  }

  // With no second log to hold it against, a wrong radix would go into the trace unnoticed.
  void note_guessed_radixes() {
    const bool has_hex = std::ranges::any_of(opening_columns_, &Column::is_hex);
    for (const bool as_hex : {true, false}) {
      std::vector<std::string> names;
      for (const Column& column : opening_columns_) {
        const bool is_in_doubt =
            !column.is_sure && !column.has_words && (has_hex || column.is_padded);
        if (is_in_doubt && column.is_hex == as_hex && column.name != counter_)
          names.push_back(column.name);
      }
      if (names.empty()) continue;
      caveats_.push_back(
          {Caveat::Kind::assumed,
           cat("read as ", as_hex ? "hexadecimal: " : "decimal: ", excerpt(join(names, ", "), 300),
               as_hex ? "; --decimal says otherwise" : "; --hex says otherwise")});
    }
  }

  absl::Status convert(LoggedRow& row) {
    for (std::size_t at = 0; at < opening_columns_.size(); ++at) {
      if (opening_columns_[at].is_hex == log_.table()->columns()[at].is_hex) continue;
      return bad_input(cat("this column was decimal so far, and now has a letter; pass --hex ",
                           shell_quoted(opening_columns_[at].name)));
    }
    LOCKSTEP_ASSIGN(row.command, inputs_->command_of(row.cells));
    std::map<std::string, std::string> values;
    for (Children cells(row.cells); cells.next();) {
      std::string value(cells.value());
      std::uint64_t number = 0;
      if (cells.name() == counter_ && absl::SimpleAtoi(value, &number)) row.counter = number;
      const auto field = fields_.find(cells.name());
      if (field == fields_.end()) {
        const bool is_new = cells.name() != counter_ && !is_counter_name(cells.name()) &&
                            !inputs_->has(cells.name()) &&
                            std::ranges::count(left_out_, cells.name()) == 0;
        if (is_new)
          return bad_input(cat("the first rows have no '", excerpt(cells.name(), 60), "'"));
        continue;
      }
      if (field->second.scale && is_number(value)) {
        value = cat(std::llround(std::strtold(value.c_str(), nullptr) * *field->second.scale));
      } else if (is_number(value) && value.find('.') != std::string::npos) {
        return bad_input(cat(cells.name(), " is ", value,
                             ", and a state holds only integers; pass --scale ",
                             shell_quoted(cells.name() + "=FACTOR")));
      } else if (field->second.is_flag && (value == "0" || value == "1")) {
        value = value == "1" ? "true" : "false";
      }
      values[field->second.pointer] = std::move(value);
    }
    const std::optional<std::string> nested = nested_state(values);
    if (!nested)
      return bad_input("one column's name is a part of another's; --rename tells them apart");
    LOCKSTEP_ASSIGN(row.values, canonical_state(*nested, dropped_));
    return absl::OkStatus();
  }

  absl::StatusOr<std::size_t> rows_agreeing(RowTiming timing) {
    LOCKSTEP_TRY(model_->reset());
    std::size_t at = 0;
    for (; at < rows_.size(); ++at) {
      if (at > 0 || timing == RowTiming::after) {
        LOCKSTEP_TRY(model_->step(rows_[timing == RowTiming::before ? at - 1 : at].command));
      }
      if (!model_->reply().ok() || model_->reply().values != rows_[at].values) break;
    }
    return at;
  }

  absl::Status choose_timing() {
    LOCKSTEP_TRY(model_->session().use_volatile(hello_.volatile_fields));
    std::size_t most = 0;
    for (const RowTiming timing : {RowTiming::after, RowTiming::start, RowTiming::before}) {
      LOCKSTEP_ASSIGN(const std::size_t rows, rows_agreeing(timing));
      if (rows > most) timing_ = timing;
      most = std::max(most, rows);
    }
    if (timing_ == RowTiming::after) return absl::OkStatus();
    caveats_.push_back({Caveat::Kind::assumed,
                        timing_ == RowTiming::start
                            ? "the first row is the state at the reset; --timing says otherwise"
                            : "each row has the state before its input; --timing says otherwise"});
    return absl::OkStatus();
  }

  void show(const LoggedRow& row) {
    state_.values = row.values;
    state_.hash = sha256(row.values);
  }

  // A tick column says how long a command took. Any other counter should just count.
  Tick ticks_until(const LoggedRow& row, const Command& command) {
    Tick ticks = 1;
    if (!absl::SimpleAtoi(std::string(field_at(command.args, "/ticks").value_or("1")), &ticks))
      ticks = 1;
    static const std::optional<std::uint64_t> kNone;
    const std::optional<std::uint64_t>& before = last_ ? last_->counter : kNone;
    if (!row.counter) return ticks;
    if (plain_name(counter_) == "tick" && *row.counter > before.value_or(0))
      return *row.counter - before.value_or(0);
    if (before && *row.counter != *before + ticks && *row.counter != *before + 1 &&
        !std::exchange(has_gap_, true)) {
      caveats_.push_back(
          {Caveat::Kind::assumed, cat(row.place, ": ", counter_, " goes from ", *before, " to ",
                                      *row.counter, ", but each row is taken for one step")});
    }
    return ticks;
  }

  absl::StatusOr<std::optional<Command>> next_command() {
    if (rows_.empty()) {
      LOCKSTEP_ASSIGN(const bool has_row, read_cells());
      if (!has_row) return std::nullopt;
      LOCKSTEP_TRY(at_place(rows_.front().place, convert(rows_.front())));
    }
    LoggedRow& row = rows_.front();
    Command command = timing_ == RowTiming::before ? last_->command : row.command;
    state_.tick += ticks_until(row, command);
    show(row);
    last_ = std::move(row);
    rows_.pop_front();
    return command;
  }

  Log& log_;
  const RecordLogOptions& options_;
  Start start_;
  std::optional<Cursor> model_;
  std::string shape_;  // The model's values at its reset.
  KnownCommands known_;
  Hello hello_{.engine = "log",
               .build = "1",
               .capabilities = {"reset", "step"},
               .whole_state = false,
               .whole_steps = true};
  PointerSet dropped_;
  std::vector<Column> opening_columns_;
  std::optional<LogInputs> inputs_;
  std::map<std::string, Field> fields_;  // By column.
  std::vector<std::string> left_out_;
  std::string counter_;
  RowTiming timing_ = RowTiming::after;
  std::deque<LoggedRow> rows_;
  std::optional<LoggedRow> last_;
  Reply state_;
  bool has_gap_ = false;
  std::vector<Caveat> caveats_;
};

}  // namespace

absl::StatusOr<Recording> record_log(const std::string& path, const Runtime* model,
                                     const std::string& trace, const RecordLogOptions& options) {
  LOCKSTEP_ASSIGN(Log log, Log::open(path));
  if (log.trace() != nullptr) return bad_input(path + ": this is a trace already");
  LOCKSTEP_TRY(apply_options(options.logs, std::array{&log}));
  return LogRecorder(log, options).run(model, trace);
}

}  // namespace lockstep::logs
