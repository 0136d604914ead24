#include "report/traversal/traversal_json.h"

#include <algorithm>

#include "base/json_writer.h"
#include "report/caveats.h"

namespace lockstep {
namespace {

void write_landmarks(std::string_view name, const std::vector<Landmark>& landmarks,
                     JsonWriter& json) {
  json.key(name).begin_object();
  for (const Landmark& landmark : landmarks) json.field(landmark.name, landmark.depth);
  json.end_object();
}

void write_crossings(const TraversalReport& report, JsonWriter& json) {
  json.key("crossings").begin_array();
  for (const Crossing& crossing : report.crossings) {
    json.begin_object().field("command", crossing.command.name);
    json.key("args").raw(crossing.command.args);
    json.field("transitions", crossing.transitions).field("into_stuck", crossing.into_stuck);
    json.field("depth", crossing.depth).field("witness", crossing.name()).end_object();
  }
  json.end_array();
}

void write_traversal_findings(const TraversalReport& report, JsonWriter& json) {
  std::optional<std::vector<std::string>> dead = report.unreached;
  if (dead) {
    std::erase_if(*dead, [&](const std::string& id) {
      return std::ranges::count(report.objectives, id) == 0;
    });
  }
  json.field("dead_objectives", dead).field("not_seen", report.not_seen);
  write_landmarks("reached", report.reached, json);
  write_landmarks("broken", report.broken, json);
  json.field("proved_softlocks", report.proved_softlocks);
  write_crossings(report, json);
  json.key("findings").begin_array();
  for (const auto& [name, count] : report.findings()) json.value(name);
  json.end_array().field("accepted", report.accepted);
}

}  // namespace

std::string traversal_json(const TraversalReport& report) {
  JsonWriter json;
  json.begin_object().field("scenario", report.scenario).field("stage", report.stage);
  json.field("key", report.key).field("complete", report.complete);
  json.field("states", report.states).field("transitions", report.transitions);
  json.field("depth", report.depth).field("wins", report.wins);
  json.field("shortest_win", report.shortest_win);
  json.field("softlocks", report.softlocks).field("stuck", report.stuck);
  json.field("unreached", report.unreached).key("witnesses").begin_object();
  for (const Witness& witness : report.witnesses) {
    if (!witness.path.empty()) json.field(witness.name, witness.path);
  }
  json.end_object().field("seed", report.seed).key("entry");
  if (report.entry) {
    json.begin_object().field("commands", report.entry->commands);
    json.field("state_hash", report.entry->state_hash).end_object();
  } else {
    json.value(nullptr);
  }
  json.field("incomplete_because", report.incomplete_because)
      .field("refinement", report.refinement);
  if (report.key == "seek") json.field("guided_by", report.guided_by);
  write_traversal_findings(report, json);
  write_caveats(report.caveats, json.field("notes", report.notes));
  return json.end_object().take();
}

}  // namespace lockstep
