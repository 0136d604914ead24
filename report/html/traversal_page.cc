#include <array>

#include "replay/drive/cursor.h"
#include "report/html/page.h"
#include "report/html/step_log.h"
#include "traverse/command_path.h"

namespace lockstep {
namespace {

constexpr std::size_t kWitnessSteps = 5000;
constexpr std::size_t kAllWitnessBytes = std::size_t{12} << 20;

absl::Status write_witness(Cursor& cursor, const PageWitness& witness, std::size_t max_bytes,
                           JsonWriter& json) {
  StepWindow window(kWitnessSteps, max_bytes);
  LOCKSTEP_TRY(cursor.reset(witness.start));
  window.add(0, nullptr, nullptr, cursor.reply());
  for (const Command& command : *witness.commands) {
    LOCKSTEP_TRY(cursor.step(command));
    window.add(cursor.session().sequence(), &command, nullptr, cursor.reply());
  }
  json.begin_object().field("name", witness.name).field("length", witness.commands->size());
  window.write(json);
  json.end_object();
  return absl::OkStatus();
}

}  // namespace

absl::Status write_traversal_page(const std::string& path, const Runtime& runtime,
                                  const std::vector<TraversalPagePart>& parts) {
  std::size_t witnesses = 1;
  for (const TraversalPagePart& part : parts) witnesses += part.witnesses.size();
  Cursor cursor(runtime, {});
  if (witnesses > 1) {
    LOCKSTEP_ASSIGN(cursor, Cursor::open(runtime, {}));
  }
  JsonWriter json;
  json.begin_object().field("title", "Traversal").field("subtitle", runtime.spelling());
  json.key("traversals").begin_array();
  for (const TraversalPagePart& part : parts) {
    json.begin_object().field("title", part.title).key("figures").begin_array();
    for (const auto& [name, figure] : part.figures) json.value(std::array{name, figure});
    write_sections(part.sections, json.end_array());
    json.field("states_by_depth", part.states_by_depth).key("witnesses").begin_array();
    for (const PageWitness& witness : part.witnesses) {
      LOCKSTEP_TRY(write_witness(cursor, witness, kAllWitnessBytes / witnesses, json));
    }
    json.end_array();
    if (!part.witnesses.empty()) {
      LOCKSTEP_ASSIGN(const ScenarioInfo info, cursor.session().describe());
      if (!info.picture.empty()) json.key("picture").raw(info.picture);
    }
    json.end_object();
  }
  LOCKSTEP_TRY(cursor.close());
  return write_page(path, json.end_array().end_object().text());
}

}  // namespace lockstep
