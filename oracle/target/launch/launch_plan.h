#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/os/file.h"
#include "base/os/ipc/process.h"

namespace lockstep {
class JsonNode;
}

namespace lockstep::target {

using Variables = std::map<std::string, std::string, std::less<>>;

/// Text from a profile in which ${NAME} stands for a variable, and $$ for a dollar sign.
struct Template {
  [[nodiscard]] static Template read(const JsonNode& node);
  [[nodiscard]] absl::StatusOr<std::string> expand(const Variables& variables) const;

  std::string text;
  std::string place;
  std::string folder;  ///< Of the profile that it was written in: ${folder}.
};

/// How to start a target: a profile's "start", "environment", "files" and "clock".
struct LaunchPlan {
  struct FilePart {
    enum class Kind : std::uint8_t { text, hex, bytes, copy };
    Kind kind = Kind::text;
    Template source;
    std::size_t repeat = 1;
  };
  struct File {
    Template name;
    std::vector<FilePart> parts;
  };
  /// An empty folder, which is the target's home and working folder, with the plan's files in it.
  struct Prepared {
    TemporaryFolder home;
    ProcessOptions process;
  };

  /// A mistake is recorded in the profile's document.
  [[nodiscard]] static LaunchPlan read(const JsonNode& profile);
  /// Finds the mistakes that only show once the variables are known.
  [[nodiscard]] absl::Status validate(const Variables& variables) const;
  /// Adds the variable "home". `word_size` is that of the program's pointers.
  [[nodiscard]] absl::StatusOr<Prepared> prepare(Variables& variables, std::size_t word_size) const;

  std::vector<Template> command;  ///< Empty if the target is already running.
  std::vector<std::pair<std::string, std::optional<Template>>> environment;
  std::vector<File> files;
  bool has_virtual_clock = false;
};

}  // namespace lockstep::target
