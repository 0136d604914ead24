#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/status.h"
#include "traverse/report.h"

namespace lockstep {

/// The findings that someone has reviewed and accepted, so that only new ones fail a run.
class FindingsBaseline {
 public:
  static absl::StatusOr<FindingsBaseline> load(const std::string& path);

  /// Fills in report.accepted. A finding is new again once its count has grown.
  void apply(TraversalReport& report) const;
  /// The accepted findings that this report proves to be gone.
  [[nodiscard]] std::vector<std::string> gone_from(const TraversalReport& report) const;

  /// Accepts the report's findings. Those that it could not have seen, and all reasons, stay.
  void update(const TraversalReport& report);
  /// The file's text, one finding a line.
  [[nodiscard]] std::string text() const;

 private:
  struct Acceptance {
    std::uint64_t count = 1;
    std::string reason;
  };
  using Place = std::tuple<std::string, std::uint64_t, std::string>;  // Scenario, seed and stage.

  static Place place_of(const TraversalReport& report);

  std::map<Place, std::map<std::string, Acceptance>> accepted_;
};

}  // namespace lockstep
