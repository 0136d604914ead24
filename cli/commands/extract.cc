#include "cli/command.h"
#include "cli/command_lists.h"

namespace lockstep::cli {

#define LOCKSTEP_DECLARE_EXTRACTOR(add) void add(Command& parent);
LOCKSTEP_EXTRACTORS(LOCKSTEP_DECLARE_EXTRACTOR)

void add_extract(Command& root) {
  [[maybe_unused]] Command extract =
      root.subcommand("extract", "Import the data of an original game", "lockstep extract efp");
#define LOCKSTEP_ADD_EXTRACTOR(add) add(extract);
  LOCKSTEP_EXTRACTORS(LOCKSTEP_ADD_EXTRACTOR)
}

}  // namespace lockstep::cli
