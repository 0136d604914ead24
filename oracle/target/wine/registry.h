#pragma once

#include <string>
#include <vector>

#include "oracle/target/launch/launch_plan.h"

namespace lockstep::wine {

/// A profile's "registry": values that are there when the program starts.
class Registry {
 public:
  /// A mistake is recorded in the node's document.
  [[nodiscard]] static Registry read(const JsonNode& node);

  [[nodiscard]] absl::Status validate(const target::Variables& variables) const;
  /// For a prefix whose server has yet to start.
  [[nodiscard]] absl::Status add_to(const std::string& prefix,
                                    const target::Variables& variables) const;

 private:
  struct Value {
    enum class Kind : std::uint8_t { string, dword, hex };

    /// As Wine's registry files have it.
    [[nodiscard]] absl::StatusOr<std::string> entry(const target::Variables& variables) const;

    std::string file;
    std::string key;
    std::string name;
    Kind kind = Kind::string;
    target::Template data;
  };

  std::vector<Value> values_;
};

}  // namespace lockstep::wine
