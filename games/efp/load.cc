#include "games/efp/importer.h"
#include "games/efp/rules.h"

namespace lockstep::efp {

std::optional<EscapeFromPong> EscapeFromPong::load(const Scenario& scenario, std::string& error) {
  const std::string_view bytes(reinterpret_cast<const char*>(scenario.media.data()),
                               scenario.media.size());
  const absl::StatusOr<Imported<World>> imported = import_rom(bytes, "the ROM");
  if (imported.ok()) return EscapeFromPong(imported->data, scenario.name == kEscapeWinsScenario);
  error = message_of(imported.status());
  return std::nullopt;
}

}  // namespace lockstep::efp
