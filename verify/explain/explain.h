#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "oracle/target/symbols/source_map.h"
#include "replay/replayer.h"

// From a divergence to the code that caused it; see docs/explain.md.
namespace lockstep::explain {

struct Write {
  bool is_actual = false;
  Tick tick = 0;
  std::string path;
  std::string before;  ///< JSON, like `after`.
  std::string after;
  std::vector<target::Frame> stack;  ///< The innermost first.
  bool is_first_difference = false;
};

struct Suspect {
  target::Frame place;
  std::string why;
};

struct Explanation {
  /// What could not be seen is among its caveats.
  ReplayResult replay;
  Tick tick = 0;
  std::optional<FieldDifference> origin;  ///< The earliest difference, which is on that tick.
  std::vector<std::string> findings;      ///< Sentences that lead from the divergence to it.
  std::vector<Write> writes;
  std::vector<Suspect> suspects;  ///< The likeliest first.
};

struct Options {
  ReplayOptions replay;
  /// With which the runtime and the oracle were opened.
  RuntimeOptions runtime;
  RuntimeOptions oracle;
  bool protects_pages = false;  ///< Even if debug registers would do.
};

/// Without a runtime, the trace's built-in game. `oracle` may be null too. The running program
/// must be `lockstep`, which hosts compiled models.
[[nodiscard]] Explanation explain(const std::string& trace, const Runtime* runtime,
                                  const Runtime* oracle, const Options& options);

}  // namespace lockstep::explain
