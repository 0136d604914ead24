#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "canonical/diff.h"
#include "oracle/session.h"

namespace lockstep {

/// Something that a runtime did and should not have, and where.
struct Discrepancy {
  /// "at reset", or "at step 3 (tick 12), COMMAND".
  [[nodiscard]] std::string place() const;
  /// One line, with the place and the first field.
  [[nodiscard]] std::string text() const;

  std::string what;
  std::vector<Command> commands;  ///< From the reset, ending with the step that shows it.
  Tick tick = 0;                  ///< After those commands.
  std::vector<FieldDifference> fields;
};

/// Nothing if all is well.
using Probed = absl::StatusOr<std::optional<Discrepancy>>;

/// Plain play from a reset, with no save or restore, to hold the same runtime against.
/// Position n is the moment after n commands, refused ones included.
struct ReferenceRun {
  [[nodiscard]] std::size_t size() const { return commands.size(); }
  /// The last accepted reply up to that position.
  [[nodiscard]] const Reply& state_at(std::size_t position) const;
  [[nodiscard]] Discrepancy discrepancy(std::size_t position, std::string what,
                                        std::vector<FieldDifference> fields = {}) const;

  Start start;
  std::vector<Command> commands;
  /// One for each position. Once the values fill a memory budget, later replies keep only hashes.
  std::vector<Reply> replies;
};

/// About `steps` random commands, as random_commands picks them. A game that ends is reset for
/// another run, a bounded number of times. There is always at least one run. Each `variation`
/// picks other commands.
absl::StatusOr<std::vector<ReferenceRun>> play_reference_runs(Session& session, const Start& start,
                                                              std::span<const Command> alphabet,
                                                              std::uint64_t steps,
                                                              std::uint64_t variation = 0);

/// Where two replies of one runtime differ; a bare difference of hashes is "/@hash".
[[nodiscard]] std::vector<FieldDifference> reply_differences(const Reply& expected,
                                                             const Reply& actual);

/// Plays the run's commands between two positions, and stops at the first reply that differs.
Probed follow(Session& session, const ReferenceRun& run, std::size_t from, std::size_t to,
              const std::string& what);

/// Resets, then follows the run up to a position.
Probed follow_from_reset(Session& session, const ReferenceRun& run, std::size_t to,
                         const std::string& what);

}  // namespace lockstep

/// Returns from the enclosing function if a Probed is an error or holds a discrepancy.
#define LOCKSTEP_PROBE(...)                                                               \
  do {                                                                                    \
    if (::lockstep::Probed probed = (__VA_ARGS__); !probed.ok() || probed->has_value()) { \
      return probed;                                                                      \
    }                                                                                     \
  } while (false)
