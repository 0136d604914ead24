#include "games/tactics/description.h"

#include <vector>

#include "base/json_writer.h"
#include "games/tactics/picture.h"

namespace lockstep::tactics {

std::string describe_levels(std::span<const Level> levels) {
  const bool is_campaign = levels.size() > 1;
  std::vector<std::string> content;
  std::vector<std::string> objectives;
  JsonWriter json;
  json.begin_object().key("stages").begin_array();
  for (const Level& level : levels) {
    const std::string prefix = is_campaign ? level.name + "/" : "";
    for (const Thing& thing : level.things) {
      const std::string kind(kKindNames[static_cast<std::size_t>(thing.kind)]);
      content.push_back(prefix + kind + ":" + thing.id);
      if (thing.kind == Kind::objective) objectives.push_back(content.back());
    }
    content.push_back(prefix + "exit");
    if (is_campaign) {
      json.begin_object().field("name", level.name).field("goal", content.back()).end_object();
    }
  }
  json.end_array().field("content", content).field("objectives", objectives);
  return json.key("picture").raw(picture_of(levels)).end_object().take();
}

}  // namespace lockstep::tactics
