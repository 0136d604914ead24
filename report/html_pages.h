#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "oracle/runtime.h"
#include "replay/replayer.h"

// Self-contained pages for --html. Each is written atomically.
namespace lockstep {

/// Lines of plain text under a heading.
struct PageSection {
  std::string heading;
  std::vector<std::string> lines;
};

/// A comparison of `model` with `oracle`. If it diverged, `trace` is its shrunk trace, recorded
/// from the oracle; else it is empty.
absl::Status write_compare_page(const std::string& path, const ReplayResult& result,
                                const std::string& trace, const Runtime& model,
                                const Runtime& oracle, const FieldMask& mask,
                                const std::vector<PageSection>& sections);

class CommandPath;

struct PageWitness {
  std::string name;
  Start start;
  std::shared_ptr<const CommandPath> commands;
};

/// One scenario or stage of a traversal.
struct TraversalPagePart {
  std::string title;
  std::vector<std::pair<std::string, std::string>> figures;
  std::vector<PageSection> sections;
  std::vector<std::uint64_t> states_by_depth;
  std::vector<PageWitness> witnesses;
};

/// Plays each witness on the runtime, to show it step by step.
absl::Status write_traversal_page(const std::string& path, const Runtime& runtime,
                                  const std::vector<TraversalPagePart>& parts);

}  // namespace lockstep
