#include "report/caveats.h"

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {

std::vector<std::string> caveat_lines(std::span<const Caveat> caveats) {
  std::vector<std::string> lines;
  for (const Caveat& caveat : caveats) {
    lines.push_back(cat(caveat.prevents_pass ? "no pass: " : "caveat: ", caveat.text));
  }
  return lines;
}

std::string caveats_text(std::span<const Caveat> caveats) {
  std::string text;
  for (const std::string& line : caveat_lines(caveats)) {
    text += cat("  ", excerpt(line, 1000), "\n");
  }
  return text;
}

void write_caveats(std::span<const Caveat> caveats, JsonWriter& json) {
  json.key("caveats").begin_array();
  for (const Caveat& caveat : caveats) {
    json.begin_object().field("kind", name_of(caveat.kind)).field("text", caveat.text);
    json.field("prevents_pass", caveat.prevents_pass).end_object();
  }
  json.end_array();
}

}  // namespace lockstep
