#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <unordered_map>

#include "oracle/runtime.h"
#include "verify/compare/moves.h"

namespace lockstep::compare {

/// A session that can go to the end of any path: from a checkpoint if the runtime can restore, and
/// else from the reset. The checkpoints that were used longest ago make room for new ones.
class Player {
 public:
  static absl::StatusOr<Player> open(const Runtime& runtime, const Start& start, bool may_restore);

  absl::Status reset();
  /// Goes to the end of the longest leading part of the path that is known, and returns its size
  /// in moves. Nothing if even the reset is not known.
  absl::StatusOr<std::optional<std::size_t>> rewind(PathView path);
  absl::Status go_to(PathView path);
  absl::Status step(const Command* command);
  /// Makes a checkpoint here, if the runtime can.
  absl::Status mark();
  /// Stops rewind from going on from here.
  void forget_position() { position_.reset(); }

  [[nodiscard]] bool can_restore() const { return capacity_ > 0; }
  [[nodiscard]] Session& session() { return session_; }
  /// The last reply, which may be a refusal.
  [[nodiscard]] const Reply& reply() const { return session_.reply(); }
  /// The last accepted reply.
  [[nodiscard]] const Reply& state() const { return state_; }
  /// All that it has played, replays included.
  [[nodiscard]] std::uint64_t steps_played() const { return steps_played_; }

 private:
  // Names a sequence of steps, however it is split into moves.
  using Key = std::uint64_t;
  struct Checkpoint {
    Key key;
    std::string state;
  };

  Player(Session session, Start start, std::size_t capacity)
      : session_(std::move(session)), start_(std::move(start)), capacity_(capacity) {}

  Session session_;
  Start start_;
  Reply state_;
  std::optional<Key> position_;
  std::uint64_t steps_played_ = 0;
  std::size_t capacity_;
  std::size_t checkpoint_bytes_ = 0;
  std::list<Checkpoint> checkpoints_;  // The one used last comes first.
  std::unordered_map<Key, std::list<Checkpoint>::iterator> by_key_;
};

}  // namespace lockstep::compare
