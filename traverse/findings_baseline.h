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
  /// An empty one, to be kept at `path`. Scenario files are named relative to its folder.
  explicit FindingsBaseline(std::string path) : path_(std::move(path)) {}
  static absl::StatusOr<FindingsBaseline> load(const std::string& path);

  /// Fills in report.accepted, with caveats. A finding is new again once its count has grown.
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

  [[nodiscard]] Place place_of(const TraversalReport& report) const;
  /// That place if it has entries, or else the one with the scenario file's bare name.
  [[nodiscard]] Place listed_place_of(const TraversalReport& report) const;

  std::string path_;
  std::map<Place, std::map<std::string, Acceptance>> accepted_;
};

}  // namespace lockstep
