#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "verify/certify/gate.h"

namespace lockstep {

/// One use of a gate, such as one runtime's traces.
struct GateCase {
  GateObserver observe;
  std::string blocked;  ///< Why it cannot be run, if the plan says so.
  std::chrono::milliseconds timeout{};
};

struct PlannedGate {
  [[nodiscard]] bool is_human() const { return kind == nullptr; }

  std::string name;
  const GateKind* kind = nullptr;
  std::vector<GateCase> cases;
  std::vector<std::string> limits;
  std::string question;  ///< What the signer of a human gate vouches for.
};

/// What to certify and how; docs/certification.md gives the format.
struct Plan {
  Digest hash;
  std::string package;  ///< This, the commit and the version may be left to the command line.
  std::string commit;
  std::string engine_name;
  std::string engine_version;
  std::string lockstep;  ///< The package's own program, within the package; or empty.
  std::uint64_t max_unpacked_bytes = 0;
  std::vector<std::string> tools;  ///< Files and folders outside the package that gates may run.
  std::vector<std::string> limits;
  std::vector<PlannedGate> gates;
};

/// Reading a plan runs nothing.
absl::StatusOr<Plan> read_plan(const std::string& path);

[[nodiscard]] std::span<const GateKind* const> built_in_gates();

}  // namespace lockstep
