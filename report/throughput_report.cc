#include "report/throughput_report.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "report/table.h"

namespace lockstep {

std::string throughput_text(const std::string& runtime, const Throughput& rates) {
  std::vector<TableRow> rows;
  const auto add = [&](const char* name, std::optional<std::uint64_t> rate, std::string remark) {
    if (rate) rows.push_back({name, with_commas(*rate) + " a second", std::move(remark)});
  };
  add("steps", rates.steps, with_commas(rates.ticks) + " ticks a second");
  add("hashes", rates.hashes, counted(rates.state_bytes, "byte") + " of canonical JSON each");
  add("frames", rates.replayed_frames, "replayed, with every hash checked");
  add("states", rates.states, "found by an exact traversal");
  return cat(printable(cat(runtime, " ", rates.scenario)), "\n", table_text(rows, "  "));
}

std::string throughput_json(const std::string& runtime, const Throughput& rates) {
  JsonWriter json;
  json.begin_object().field("runtime", runtime).field("scenario", rates.scenario);
  json.field("steps_per_second", rates.steps).field("ticks_per_second", rates.ticks);
  json.field("hashes_per_second", rates.hashes).field("frames_per_second", rates.replayed_frames);
  json.field("states_per_second", rates.states).field("state_bytes", rates.state_bytes);
  return json.end_object().take() + "\n";
}

}  // namespace lockstep
