#include "report/watch_report.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "oracle/target/watch/writers.h"
#include "report/explain_report.h"
#include "report/table.h"

namespace lockstep {
namespace {

constexpr std::size_t kMostRowsOfMemory = 200;
constexpr std::size_t kFramesOfWriter = 6;

std::string spread_text(const Differences& differences) {
  const auto signed_text = [](std::int64_t number) { return cat(number > 0 ? "+" : "", number); };
  if (differences.low == differences.high) return signed_text(differences.low);
  return cat(signed_text(differences.low), " to ", signed_text(differences.high));
}

void write_differences(std::string_view key, const Differences& differences, JsonWriter& json) {
  json.key(key).begin_object().field("count", differences.count);
  json.field("min", differences.low).field("max", differences.high).end_object();
}

}  // namespace

std::string watch_text(const WatchResult& result) {
  const bool follows = !result.followed.empty();
  std::string summary = cat(
      with_commas(result.values.size() + result.not_listed), " of ",
      counted(result.watched, "value"),
      follows
          ? cat(" followed ", printable(result.followed), " in ", counted(result.trials, "trial"))
          : cat(result.is_filtered ? " passed the filters in " : " changed in ",
                counted(result.steps, "step")),
      "\n");
  if (result.values.empty()) return summary;
  std::vector<TableRow> rows = {
      {"where", follows ? "followed" : "changed", "by", "first", "last", "min", "max"}};
  const bool has_names = std::ranges::any_of(result.values, [](const WatchedValue& value) {
    return value.name.starts_with('$') || !value.symbol.empty() || !value.paths.empty();
  });
  if (has_names) rows[0].emplace_back("name");
  for (const WatchedValue& value : result.values) {
    if (has_names && rows.size() > kMostRowsOfMemory) {
      summary +=
          cat("the first ", kMostRowsOfMemory, " are listed; --value and --change narrow them\n");
      break;
    }
    const Differences& differences = follows ? value.effects : value.changes;
    rows.push_back({printable(value.name), cat(differences.count), spread_text(differences),
                    cat(value.first), cat(value.last), cat(value.low), cat(value.high)});
    if (has_names) rows.back().push_back(printable(value.symbol + join(value.paths, "  or  ")));
  }
  return table_text(rows, "") + summary;
}

std::string watch_json(const WatchResult& result) {
  std::string lines;
  for (const WatchedValue& value : result.values) {
    JsonWriter json;
    json.begin_object().field("where", value.name).field("steps", result.steps);
    json.field("first", value.first).field("last", value.last);
    json.field("min", value.low).field("max", value.high);
    write_differences("changed", value.changes, json);
    if (!result.followed.empty()) write_differences("followed", value.effects, json);
    if (!value.symbol.empty()) json.field("name", value.symbol);
    if (!value.paths.empty()) json.field("paths", value.paths);
    lines += json.end_object().text() + '\n';
  }
  return lines;
}

std::string writers_text(const target::WritersResult& result) {
  std::vector<TableRow> rows = {{"writes", "first step", "last value", "written by"}};
  for (const target::Writer& writer : result.writers) {
    rows.push_back({cat(writer.writes), cat(writer.first_step), cat(writer.last_value),
                    stack_text(writer.stack, kFramesOfWriter)});
  }
  return cat(result.writers.empty() ? "" : table_text(rows, ""),
             counted(result.writers.size(), "instruction"), " wrote it in ",
             counted(result.steps, "step"), "\n");
}

std::string writers_json(const target::WritersResult& result) {
  std::string lines;
  for (const target::Writer& writer : result.writers) {
    JsonWriter json;
    write_frame_members(writer.stack.front(), json.begin_object());
    json.field("writes", writer.writes)
        .field("first_step", writer.first_step)
        .field("last_value", writer.last_value);
    json.key("stack").begin_array();
    for (const target::Frame& frame : writer.stack) {
      write_frame_members(frame, json.begin_object());
      json.end_object();
    }
    lines += json.end_array().end_object().text() + '\n';
  }
  return lines;
}

}  // namespace lockstep
