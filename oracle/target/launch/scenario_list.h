#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/regex.h"
#include "oracle/target/launch/launch_plan.h"

namespace lockstep::target {

/// A member of a profile's "scenario_lists": scenarios that are files, or parts of text files.
class ScenarioList {
 public:
  /// One scenario's share of a file.
  struct Part {
    std::string path;
    std::shared_ptr<const std::vector<std::string>> lines;  ///< Of the whole file, if it is cut up.
    std::size_t heading = 0;                                ///< The index of its first line.
    std::size_t end = 0;
    std::string label;
  };

  /// A mistake is recorded in the node's document.
  [[nodiscard]] static ScenarioList read(const JsonNode& node);

  /// Those of every file of the media that the list names.
  [[nodiscard]] absl::StatusOr<std::vector<Part>> parts_of_media(const std::string& media) const;
  [[nodiscard]] absl::StatusOr<std::vector<Part>> parts_of_file(const std::string& path) const;
  [[nodiscard]] absl::StatusOr<std::string> name_of(const Part& part, Variables variables) const;
  /// `variables` with the part's own added.
  [[nodiscard]] absl::StatusOr<Variables> variables_of(const Part& part, Variables variables) const;

  /// Patterns for the user's own files of this kind.
  [[nodiscard]] const std::vector<std::string>& scenario_files() const { return scenario_files_; }

 private:
  struct Variable {
    std::string name;
    Template text;  // Its place serves a search too.
    std::optional<Regex> search;
    bool searches_file = false;
    std::map<std::string, std::string> replacements;
  };

  static Variable read_variable(const JsonNode& node);
  static absl::StatusOr<std::string> value_of(const Variable& variable, const Part& part,
                                              const Variables& variables);

  std::vector<std::string> files_;
  std::vector<std::string> scenario_files_;
  std::optional<Regex> heading_;
  Template name_;
  std::vector<Variable> variables_;
};

}  // namespace lockstep::target
