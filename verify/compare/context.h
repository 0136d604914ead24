#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "verify/compare/alternatives.h"
#include "verify/compare/compare.h"
#include "verify/compare/model_search.h"
#include "verify/compare/moves.h"

namespace lockstep::compare {

class Deadline {
 public:
  /// From now; never, if there is no limit.
  explicit Deadline(std::optional<std::chrono::milliseconds> limit = {}) : limit_(limit) {}

  [[nodiscard]] bool passed() const {
    using std::chrono::milliseconds;
    return limit_ && std::chrono::duration_cast<milliseconds>(Clock::now() - began_) >= *limit_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point began_ = Clock::now();
  std::optional<std::chrono::milliseconds> limit_;
};

/// What all parts of one comparison share.
struct Context {
  void say(const std::string& text) const {
    if (options.progress) options.progress(text);
  }

  const Runtime& model;
  const Runtime& oracle;
  const CompareOptions& options;
  CommandPool& pool;
  Start start;  ///< With the scenario filled in.
  /// Null unless the model is compiled and no alphabet limits the play. Only hints() is for all
  /// threads.
  ModelSearch* model_search = nullptr;
  Alternatives alternatives;
};

}  // namespace lockstep::compare
