#include "report/watch_report.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "report/table.h"

namespace lockstep {
namespace {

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
      with_commas(result.values.size()), " of ", counted(result.watched, "value"),
      follows
          ? cat(" followed ", printable(result.followed), " in ", counted(result.trials, "trial"))
          : cat(" changed in ", counted(result.steps, "step")),
      "\n");
  if (result.values.empty()) return summary;
  std::vector<TableRow> rows = {
      {"where", follows ? "followed" : "changed", "by", "first", "last", "min", "max"}};
  for (const WatchedValue& value : result.values) {
    const Differences& differences = follows ? value.effects : value.changes;
    rows.push_back({printable(value.name), cat(differences.count), spread_text(differences),
                    cat(value.first), cat(value.last), cat(value.low), cat(value.high)});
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
    lines += json.end_object().text() + '\n';
  }
  return lines;
}

}  // namespace lockstep
