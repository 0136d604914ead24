#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "oracle/target/launch/launch_plan.h"
#include "oracle/target/launch/scenario_list.h"

namespace lockstep::target {

/// Adds a "variables" object. A mistake is recorded in the node's document.
void read_variables(const JsonNode& node, Variables& variables);

/// A profile's "scenarios", "scenario_lists", "default_scenario" and "parameters".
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
  /// The only commands that it takes; empty if it takes all.
  [[nodiscard]] absl::StatusOr<std::vector<std::string>> commands_of(
      const std::string& scenario) const;
  /// Those that are written out, and the first of each list.
  [[nodiscard]] std::vector<std::string> examples() const;
  /// Patterns for the names of the scenario files that the lists take.
  [[nodiscard]] std::vector<std::string> scenario_files() const;

 private:
  /// A scenario that is written out, or all those of a list.
  struct Source {
    Variables variables;
    std::vector<std::string> commands;
    std::optional<ScenarioList> list;
  };
  struct Entry {
    std::size_t source = 0;
    ScenarioList::Part part;
  };

  Source& add_source(const JsonNode& node, const JsonNode& profile, const Variables& common);
  absl::Status add_listed(std::size_t source);
  [[nodiscard]] std::vector<std::string> split_off_parameters(const std::string& scenario) const;
  [[nodiscard]] absl::StatusOr<Entry> find(const std::string& name) const;

  std::vector<std::string> names_;
  std::map<std::string, Entry> entries_;
  std::vector<Source> sources_;
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> parameters_;  // With their ranges.
};

}  // namespace lockstep::target
