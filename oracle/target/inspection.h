#pragma once

#include <functional>
#include <memory>

#include "oracle/runtime.h"
#include "oracle/target/run.h"

namespace lockstep::target {

/// The adapter of a real program, for those who look behind its values: `explain` and `watch`.
class Inspectable {
 public:
  virtual ~Inspectable() = default;

  [[nodiscard]] virtual const Profile& profile() const = 0;
  /// Null before the first reset. Any request that moves the game may replace it.
  [[nodiscard]] virtual Run* run() = 0;
  /// From now on this is called within Debuggee::perform, before a new program's first instruction.
  virtual void on_start(std::function<absl::Status(Run&)> prepare) = 0;
};

/// The same runtime, which leaves the adapter of its latest copy in `latest`, or null if that is
/// not a real program's.
[[nodiscard]] inline Runtime inspected(const Runtime& runtime,
                                       std::shared_ptr<Inspectable*> latest) {
  const auto start = [runtime, latest = std::move(latest)] {
    absl::StatusOr<std::unique_ptr<OracleAdapter>> adapter = runtime.start_adapter();
    *latest = adapter.ok() ? dynamic_cast<Inspectable*>(adapter->get()) : nullptr;
    return adapter;
  };
  return Runtime(runtime.spelling(), start, runtime.traits()).controlled_by(runtime.control());
}

}  // namespace lockstep::target
