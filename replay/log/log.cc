#include "replay/log/log.h"

#include <algorithm>
#include <memory>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/json_value.h"
#include "base/text.h"
#include "base/text/text_source.h"
#include "replay/log/cell.h"
#include "replay/log/radix.h"

namespace lockstep::logs {
namespace {

constexpr std::size_t kOpeningBytes = std::size_t{1} << 20;

// A file whose opening has been looked at, which works on a pipe too.
struct PeekedText {
  absl::StatusOr<std::size_t> read(std::span<char> buffer) {
    if (given == opening.size()) return rest.read(buffer);
    const std::size_t size = opening.copy(buffer.data(), buffer.size(), given);
    given += size;
    return size;
  }

  TextSource rest;
  std::string opening = std::string(kOpeningBytes, '\0');
  std::size_t given = 0;
};

bool is_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

// From the first line that is neither blank nor a remark.
std::string_view past_remarks(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!is_remark(text)) return text;
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
}

bool opens_a_trace(std::string_view text) {
  JsonMessage message;
  message.parse(text.substr(0, text.find('\n')));
  return !message.failed() && message.has("op") && message.string("op") == "hello";
}

// As canonical JSON, but with fractions, and with "0x1F" as the number that JSON cannot spell so.
void append_log_value(JsonValue& value, std::string& json) {
  using Kind = JsonValue::Kind;
  if (value.kind == Kind::object || value.kind == Kind::array) {
    const bool is_object = value.kind == Kind::object;
    if (is_object) std::ranges::sort(value.children, {}, &JsonValue::key);
    json += is_object ? '{' : '[';
    for (JsonValue& child : value.children) {
      if (&child != value.children.data()) json += ',';
      if (is_object) json += json_string(child.key) + ":";
      append_log_value(child, json);
    }
    json += is_object ? '}' : ']';
  } else if (value.kind == Kind::string) {
    const bool is_hex =
        value.text.starts_with("0x") && spelling_of(value.text) == Spelling::prefixed;
    json += is_hex ? cell_json(value.text, false) : json_string(value.text);
  } else {
    json += value.kind == Kind::null ? "null" : cell_json(value.text, false);
  }
}

// Calls `change` on each column that the user's word names.
template <class Change>
absl::Status change_columns(std::string_view option, std::string_view word,
                            std::span<Log* const> logs, const Change& change) {
  if (logs.size() == 2 && (word.starts_with("A:") || word.starts_with("B:"))) {
    logs = logs.subspan(word[0] == 'A' ? 0 : 1, 1);
    word.remove_prefix(2);
  }
  bool is_found = false;
  std::vector<std::string> names;
  for (Log* log : logs) {
    if (log->table() == nullptr) continue;
    for (Column& column : log->table()->columns()) {
      names.push_back(column.name);
      if (word != "*" && plain_name(word) != plain_name(column.name)) continue;
      change(column);
      is_found = true;
    }
  }
  if (is_found) return absl::OkStatus();
  return bad_input(cat(option, ": no table has the column '", excerpt(word, 60), "'",
                       names.empty() ? "" : suggestion(word, names)));
}

}  // namespace

absl::StatusOr<Log> Log::open(const std::string& path) {
  LOCKSTEP_ASSIGN(TextSource opened, TextSource::open(path));
  const auto text = std::make_shared<PeekedText>(PeekedText{std::move(opened)});
  std::size_t size = 0;
  for (std::size_t count = 1; count > 0 && size < kOpeningBytes; size += count) {
    LOCKSTEP_ASSIGN(count, text->rest.read(std::span(text->opening).subspan(size)));
  }
  text->opening.resize(size);
  const LineReader::Source source = [text](std::span<char> buffer) { return text->read(buffer); };
  const std::string_view first = past_remarks(text->opening);
  Log log;
  log.name_ = path;
  if (first.starts_with('[') && past_remarks(first.substr(1)).starts_with('{')) {
    return bad_input(
        path + ": expected one JSON object a line, found an array; `jq -c '.[]'` converts it");
  }
  if (!first.starts_with('{')) {
    LOCKSTEP_ASSIGN(TableLog table, TableLog::open(path, text->opening, source));
    guess_radixes(log.table_.emplace(std::move(table)));
  } else if (opens_a_trace(first)) {
    LOCKSTEP_ASSIGN(TraceReader trace, TraceReader::open(LineReader(path, source)));
    log.trace_.emplace(std::move(trace));
  } else if (first.find("}\r{") != std::string_view::npos) {
    return bad_input(path + ": its lines end in CR alone; save it with LF or CRLF line endings");
  } else {
    log.lines_.emplace(path, source);
  }
  return log;
}

absl::StatusOr<bool> Log::next(std::string& values) {
  return table_ ? table_->next(values) : trace_ ? next_of_trace(values) : next_json_line(values);
}

absl::StatusOr<bool> Log::next_of_trace(std::string& values) {
  while (true) {
    LOCKSTEP_ASSIGN(const Exchange* exchange, trace_->next());
    if (exchange == nullptr) return false;
    const Request::Op op = exchange->request.op;
    if (!exchange->reply.ok() || (op != Request::Op::step && op != Request::Op::reset)) continue;
    values = exchange->reply.values;
    if (!values.empty()) return true;
    if (op == Request::Op::step) {
      return bad_input(place() +
                       ": the step has no values, so it cannot be read as a row of a log");
    }
  }
}

absl::StatusOr<bool> Log::next_json_line(std::string& values) {
  std::string_view line;
  do {
    if (!lines_->next(line)) {
      LOCKSTEP_TRY(lines_->status());
      return false;
    }
  } while (is_remark(line));
  if (line.find("\"0x") == std::string_view::npos) {
    message_.forget_failure();
    message_.parse(line);
    if (!message_.failed())
      message_.canonical(JsonMessage::kWhole, JsonMessage::Shape::object, values);
    if (!message_.failed()) return true;
  }
  LOCKSTEP_ASSIGN(JsonValue row, parse_json(line, name_, lines_->line_number()));
  if (row.kind != JsonValue::Kind::object)
    return bad_input(lines_->place() + ": expected a JSON object");
  values.clear();
  append_log_value(row, values);
  return true;
}

std::string Log::place() const {
  if (!trace_) return cat(name_, ":", table_ ? table_->line() : lines_->line_number());
  const std::string place = trace_->place();
  return place.substr(0, place.rfind(':'));
}

absl::Status apply_options(const LogOptions& options, std::span<Log* const> logs) {
  for (const bool is_hex : {true, false}) {
    for (const std::string& word : is_hex ? options.hex : options.decimal) {
      LOCKSTEP_TRY(change_columns(is_hex ? "--hex" : "--decimal", word, logs, [&](Column& column) {
        column.is_hex = is_hex;
        column.is_sure = true;
      }));
    }
  }
  for (const std::string& rename : options.renames) {
    const std::size_t equals = rename.find('=');
    if (equals == std::string::npos || equals + 1 == rename.size()) {
      return bad_input(cat("--rename: expected OLD=NEW, found '", excerpt(rename, 60), "'"));
    }
    LOCKSTEP_TRY(change_columns("--rename", rename.substr(0, equals), logs,
                                [&](Column& column) { column.name = rename.substr(equals + 1); }));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::logs
