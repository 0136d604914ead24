#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/caveat.h"
#include "base/status.h"
#include "oracle/protocol.h"
#include "replay/log/log_state.h"

namespace lockstep::logs {

struct InputOptions {
  std::vector<std::string> columns;  ///< COLUMN or COLUMN=ARGUMENT. If empty, they go by name.
  std::string command;               ///< For a log without a `command` column.
  std::vector<std::string> buttons;  ///< The names of a bit mask's bits, from the lowest.
};

/// What a model says of its commands. All is empty without a model.
struct KnownCommands {
  std::vector<Command> samples;
  std::vector<std::string> buttons;  ///< In the model's own order, if it has one.
};

/// Makes a command of each row of a log.
class LogInputs {
 public:
  /// `state` has the model's values, which are no inputs.
  static absl::StatusOr<LogInputs> find(const std::vector<std::string>& columns,
                                        const InputOptions& options, const KnownCommands& known,
                                        const FieldNames& state);

  [[nodiscard]] bool has(const std::string& column) const { return roles_.contains(column); }
  [[nodiscard]] absl::StatusOr<Command> command_of(std::string_view row);
  [[nodiscard]] std::vector<Caveat> caveats() const;

 private:
  struct Role {
    enum class Kind : std::uint8_t { command, arguments, argument, button } kind;
    std::string name;  // Of the argument or the button.
  };

  void learn(const KnownCommands& known);
  [[nodiscard]] Role role_of(const std::string& name) const;
  absl::Status add_buttons(std::string_view value, std::vector<std::string>& held);

  std::map<std::string, Role> roles_;
  std::string command_;
  std::map<std::string, std::string> samples_;  // A value of each argument that the model has.
  std::string list_argument_ = "buttons";
  std::vector<std::string> buttons_;
  std::set<std::string> sampled_buttons_;
  bool buttons_are_given_ = false;
  bool has_read_bits_ = false;
};

}  // namespace lockstep::logs
