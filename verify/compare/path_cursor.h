#pragma once

#include <list>
#include <optional>
#include <unordered_map>

#include "replay/drive/cursor.h"
#include "verify/compare/moves.h"

namespace lockstep::compare {

/// A cursor with a cache of marks by path, so that it can go to the end of any path from the
/// nearest one. The marks that were used longest ago make room for new ones.
class PathCursor {
 public:
  explicit PathCursor(Cursor cursor) : cursor_(std::move(cursor)) {}

  absl::Status reset();
  /// Goes to the end of the longest leading part of the path that is known, and returns its size
  /// in moves. Nothing if even the reset is not known.
  absl::StatusOr<std::optional<std::size_t>> rewind(PathView path);
  absl::Status go_to(PathView path);
  absl::Status step(const Command* command);
  /// Keeps a mark here, if the runtime restores.
  absl::Status mark();
  /// Stops rewind from going on from here.
  void forget_position() { position_.reset(); }
  absl::Status forget_marks();

  [[nodiscard]] Cursor& cursor() { return cursor_; }
  [[nodiscard]] bool can_restore() const { return cursor_.restores(); }
  [[nodiscard]] const Hello& hello() const { return cursor_.hello(); }
  [[nodiscard]] const Reply& reply() const { return cursor_.reply(); }
  [[nodiscard]] const Reply& state() const { return cursor_.state(); }
  [[nodiscard]] std::uint64_t steps_played() const { return cursor_.steps_played(); }

 private:
  // Names a sequence of steps, however it is split into moves.
  using Key = std::uint64_t;
  struct Entry {
    Key key;
    Mark mark;
  };

  Cursor cursor_;
  std::optional<Key> position_;
  std::size_t saved_bytes_ = 0;
  std::list<Entry> marks_;  // The one used last comes first.
  std::unordered_map<Key, std::list<Entry>::iterator> by_key_;
};

}  // namespace lockstep::compare
