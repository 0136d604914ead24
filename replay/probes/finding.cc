#include "replay/probes/finding.h"

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {

std::string Finding::place() const {
  if (commands.empty()) return "at reset";
  const Command& last = commands.back();
  return cat("at step ", commands.size(), " (tick ", divergence.tick, "), ", printable(last.name),
             last.args == "{}" ? "" : " " + excerpt(last.args, 100));
}

std::string Finding::text() const {
  std::string line = cat(what, ", ", place());
  if (divergence.fields.empty()) return line;
  const FieldDifference& field = divergence.fields.front();
  return cat(line, ": ", printable(field.path), " is ",
             excerpt(field.actual.value_or("absent"), 70), ", not ",
             excerpt(field.expected.value_or("absent"), 70));
}

}  // namespace lockstep
