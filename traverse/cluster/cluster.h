#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// The processes that share one search; this base class is a process on its own.
///
/// A *collective* call must be made by every rank, in the same order, from its main thread. So a
/// rank never returns an error of its own: it passes it through `agree`, and all leave together.
class Cluster {
 public:
  /// The ranks that an MPI launcher started, or else this process alone. Call it once.
  static absl::StatusOr<std::unique_ptr<Cluster>> join();
  virtual ~Cluster() = default;

  [[nodiscard]] virtual unsigned rank() const { return 0; }
  [[nodiscard]] virtual unsigned size() const { return 1; }
  [[nodiscard]] virtual unsigned ranks_on_this_machine() const { return 1; }
  [[nodiscard]] bool leads() const { return rank() == 0; }
  [[nodiscard]] bool owns(unsigned shard) const { return shard % size() == rank(); }

  /// Collective. Sends one string to each rank, and returns the one from each.
  virtual std::vector<std::string> exchange(std::vector<std::string> outgoing) { return outgoing; }
  /// Collective. Every rank's string, in rank order.
  std::vector<std::string> gather(const std::string& own);
  /// Collective. An error if any rank has one; else whether any rank's flag is set.
  absl::StatusOr<bool> any(const absl::Status& status, bool flag);
  absl::Status agree(const absl::Status& status) { return any(status, false).status(); }
};

}  // namespace lockstep
