#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "replay/drive/cursor.h"
#include "traverse/seek/moves.h"
#include "traverse/space/space.h"

namespace lockstep {
class Model;
struct ExternalGame;
}  // namespace lockstep

namespace lockstep::seek {

/// One copy of a game, for one thread. A view that it gives lasts until it moves.
class Player {
 public:
  struct Offer {
    Move move;  ///< With the hold that the game lists.
    bool can_hold = false;
  };

  /// Some bytes of memory().
  struct Spot {
    std::size_t offset = 0;
    std::size_t width = 0;  ///< At most 4.
  };
  struct Stretch {
    std::uint32_t steps = 0;
    bool was_refused = false;  ///< Whether it ended because the game would not go on.
  };

  virtual ~Player() = default;

  /// All other calls are made from inside `work`, which is run again if the runtime crashes.
  virtual absl::Status attempt(const std::function<absl::Status()>& work) { return work(); }

  /// To where the search starts, without using any save.
  virtual absl::Status go_to_entry() = 0;
  [[nodiscard]] virtual bool can_restore(const Mark& mark) const = 0;
  virtual absl::Status restore(const Mark& mark) = 0;
  virtual absl::StatusOr<Mark> mark() = 0;
  /// May be called outside an attempt. A failure shows on the next request.
  virtual void drop(const Mark& /*mark*/) {}

  /// How many commands there are to try here. A model's refinement gives its coarse actions.
  /// `seed` chooses among the commands of a game that has too many to list.
  virtual absl::StatusOr<std::size_t> list(int refinement, std::uint64_t seed) = 0;
  virtual Offer offer(std::size_t index) = 0;
  /// The steps that it took; 0 if it is refused.
  virtual absl::StatusOr<std::uint32_t> play(Move move) = 0;
  /// Given any spots, it stops early after a step that changes one of them or may change a mark.
  virtual absl::StatusOr<Stretch> play_watching(Move move, std::span<const Spot> /*spots*/) {
    LOCKSTEP_ASSIGN(const std::uint32_t steps, play(move));
    return Stretch{steps, steps < move.hold};
  }

  virtual Space::Inspection inspect() = 0;
  /// Canonical JSON; empty if the runtime shows only a hash.
  virtual absl::StatusOr<std::string_view> values() = 0;
  /// Always as many, and such that a small change of the state changes few of them.
  virtual std::string_view bytes() = 0;
  /// A compiled game's state as it lies in memory; else empty.
  [[nodiscard]] virtual std::string_view memory() const { return {}; }
  [[nodiscard]] virtual std::uint64_t coarse_key(int /*refinement*/) const { return 0; }
};

/// A game as a seek sees it.
struct Game {
  std::function<std::unique_ptr<Player>(CommandTable&)> new_player;
  int refinements = 0;
  std::vector<std::string> unkeyed;
};

/// The arguments must outlive the result and its players.
[[nodiscard]] Game model_game(const Model& model, const SearchQuery& query);
[[nodiscard]] Game external_game(ExternalGame& game, const SearchQuery& query);

}  // namespace lockstep::seek
