#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/run_control.h"
#include "replay/judge/reply_keys.h"
#include "verify/compare/alternatives.h"
#include "verify/compare/compare.h"
#include "verify/compare/model_search.h"
#include "verify/compare/moves.h"

namespace lockstep::compare {

/// The time that one part of the search may take. It ends early if the whole run must stop.
class TimeBudget {
 public:
  TimeBudget(const RunControl& control, Deadline end) : control_(control), end_(end) {}

  [[nodiscard]] bool passed() const {
    return !control_.check().ok() || (end_ != Deadline::max() && poll_time_ms(end_) == 0);
  }

 private:
  const RunControl& control_;
  Deadline end_;
};

/// What all parts of one comparison share.
struct Context {
  void say(const std::string& text) const {
    if (options.progress) options.progress(text);
  }

  RunControl& control;
  const Runtime model;
  const Runtime oracle;
  const CompareOptions& options;
  CommandPool& pool;
  Start start;  ///< With the scenario filled in.
  /// Null unless the model is compiled and no alphabet limits the play. Only hints() is for all
  /// threads.
  ModelSearch* model_search = nullptr;
  Alternatives alternatives;
  std::uint64_t state_bytes = 0;  ///< Of the model's values at the reset.
  /// Whether each side's restore has passed its probe.
  bool model_restores = false;
  bool oracle_restores = false;
  /// The optional keys that both sides are known to give. It changes only between rounds, so that
  /// no comparison depends on which worker saw what first.
  KeySet shared_keys = 0;
};

}  // namespace lockstep::compare
