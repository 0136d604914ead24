#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/protocol.h"

namespace lockstep {

struct ScenarioChoice {
  std::vector<std::string> scenarios;  ///< Each once, in the order of the words and the runtimes.
  bool has_pattern = false;
};

/// Each word is a name, a file or a pattern. A pattern stands for the names that any of the
/// runtimes lists and the files that any takes, and is bad input if nothing matches. An
/// alternative, which has a ~ in its name, matches only a pattern that has one.
absl::StatusOr<ScenarioChoice> choose_scenarios(std::span<const std::string> words,
                                                std::span<const Hello> runtimes);

/// For each scenario a word that is safe as a file's name, and is no other's in any letter case.
[[nodiscard]] std::vector<std::string> file_stems_of(std::span<const std::string> scenarios);

enum class OutputKind : std::uint8_t { trace, report, folder };

/// Where one scenario of many writes. The stem replaces {}. Without that, it goes before the ending
/// of a file's name, or else into the folder that `path` is.
[[nodiscard]] std::string output_for(const std::string& path, OutputKind kind,
                                     const std::string& stem);

}  // namespace lockstep
