#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "oracle/target/launch_plan.h"

namespace lockstep::target {

/// Adds a "variables" object. A mistake is recorded in the node's document.
void read_variables(const JsonNode& node, Variables& variables);

/// A profile's "scenarios", "default_scenario" and "parameters".
class Scenarios {
 public:
  /// `common` holds the variables of all scenarios. A mistake is recorded in the profile's
  /// document.
  [[nodiscard]] static Scenarios read(const JsonNode& profile, const Variables& common);

  /// The default comes first.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// All but "seed" and "home", for a name such as "map10" or "map10+skill=3". An empty name is the
  /// default. The error is the reason for a refusal: not found, or a bad parameter.
  [[nodiscard]] absl::StatusOr<Variables> variables_of(const std::string& scenario) const;

 private:
  std::vector<std::string> names_;
  std::vector<Variables> variables_;
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> parameters_;  // With their ranges.
};

}  // namespace lockstep::target
