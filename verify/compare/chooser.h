#pragma once

#include <optional>
#include <vector>

#include "verify/compare/context.h"
#include "verify/compare/path_cursor.h"
#include "verify/compare/random.h"

namespace lockstep::compare {

/// Picks random moves for one stretch of play, out of the alphabet or else the legal commands.
/// Unguided, all candidates are equally likely and none is repeated on purpose.
class Chooser {
 public:
  /// `lister` answers the `legal` requests, and must be where the play is.
  Chooser(const Context& context, PathCursor& lister, std::uint64_t seed)
      : context_(context), lister_(lister), random_(seed) {}

  /// Nothing once the game is over or every candidate has been refused.
  absl::StatusOr<std::optional<Move>> next();
  /// Strikes the last move out until the state has changed.
  void refused();

 private:
  absl::Status list_candidates();
  std::size_t pick_candidate();
  std::uint32_t pick_hold(const Command& command);

  const Context& context_;
  PathCursor& lister_;
  Random random_;
  std::vector<Command> listed_;
  std::vector<std::size_t> open_;  // The indices that have not been struck out.
  std::optional<std::size_t> last_;
  bool was_refused_ = false;
  bool is_fresh_ = false;
  int equal_lists_ = 0;
  int moves_since_listing_ = 0;
};

}  // namespace lockstep::compare
