#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/os/file.h"
#include "base/os/process.h"

namespace lockstep {
class JsonNode;
}

namespace lockstep::gdb {

using Variables = std::map<std::string, std::string, std::less<>>;

/// Text from a profile in which ${NAME} stands for a variable, and $$ for a dollar sign.
struct Template {
  [[nodiscard]] static Template read(const JsonNode& node);
  [[nodiscard]] absl::StatusOr<std::string> expand(const Variables& variables) const;

  std::string text;
  std::string place;
};

/// How to start or reach a target: a profile's "start", "environment", "files" and "connect".
struct LaunchPlan {
  struct FilePart {
    enum class Kind : std::uint8_t { text, hex, copy };
    Kind kind = Kind::text;
    Template source;
    std::size_t repeat = 1;
  };
  struct File {
    std::string name;
    std::vector<FilePart> parts;
  };

  /// A mistake is recorded in the profile's document.
  [[nodiscard]] static LaunchPlan read(const JsonNode& profile);
  /// Finds the mistakes that only show once the variables are known.
  [[nodiscard]] absl::Status validate(Variables variables) const;

  std::vector<Template> command;  ///< Empty if the target is already running.
  std::vector<std::pair<std::string, std::optional<Template>>> environment;
  std::vector<File> files;
  Template connect;
};

/// A connection to a target. One that was started here has a home folder of its own, which is also
/// its working folder; both end with this object.
class Launched {
 public:
  /// Adds the variable "home".
  static absl::StatusOr<std::unique_ptr<Launched>> start(const LaunchPlan& plan,
                                                         Variables variables, Deadline deadline);

  [[nodiscard]] Channel& channel() { return socket_ ? *socket_ : *process_; }
  [[nodiscard]] bool is_ours() const { return process_ != nullptr; }
  /// A runtime failure gains what is known about the target's end; it is stopped for that.
  [[nodiscard]] absl::Status explain(const absl::Status& error);

 private:
  absl::Status start_process(const LaunchPlan& plan, const Variables& variables);
  absl::Status connect(const std::string& address, Deadline deadline);

  std::optional<TemporaryFolder> home_;
  std::unique_ptr<Process> process_;
  std::unique_ptr<Channel> socket_;
};

}  // namespace lockstep::gdb
