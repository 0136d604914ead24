#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "replay/replayer.h"

namespace lockstep {

struct JunitCase {
  enum class Outcome : std::uint8_t { passed, failure, error };

  std::string name;
  Outcome outcome = Outcome::failure;
  std::string type;     ///< Of a failure or an error.
  std::string message;  ///< Likewise, in one line.
  std::string text;
  std::string warnings;
};

/// `command` is the subcommand that ran them.
[[nodiscard]] std::string junit_xml(const std::string& command, std::span<const JunitCase> cases);

/// One test case a trace. An unverified trace is a failure, since it is no pass. `reproduce` holds
/// each result's command line.
[[nodiscard]] std::string junit_xml(std::span<const ReplayResult> results,
                                    std::span<const std::string> reproduce);

}  // namespace lockstep
