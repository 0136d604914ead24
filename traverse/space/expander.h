#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "canonical/pointer_set.h"
#include "replay/drive/cursor.h"
#include "traverse/space/space.h"

namespace lockstep {

inline constexpr std::size_t kExternalKeySize = 16;

/// A state as an external runtime shows it.
struct Observation {
  std::string key;
  GameStatus status = GameStatus::running;
  std::vector<std::uint64_t> marks;

  void fields(auto& archive) { archive(key, status, marks); }
};

/// What all the copies of one external runtime share.
struct ExternalGame {
  void note(const std::string& text);
  /// The status and marks of a state, with no key.
  [[nodiscard]] Observation classify(const Reply& reply, std::optional<std::uint32_t> goal) const;
  /// Ends a copy. A crash on the way out forbids a pass.
  void close(Cursor& cursor) const;

  const Runtime* runtime = nullptr;
  ScenarioInfo info;  ///< Its last invariant stands for any that the runtime did not declare.
  PointerSet unkeyed;
  std::vector<Command> alphabet;  ///< Empty to ask for the legal commands.
  bool restores = false;
  bool saves_are_portable = false;
  RestartBudget restarts;
  std::function<void(const std::string&)> on_note;

  std::atomic<bool> warned_of_alphabet = false;
  std::mutex note_mutex;
};

/// An accepted command and where it led.
struct Transition {
  Command command;
  Observation to;
  Mark mark;

  void fields(auto& archive) { archive(command, to); }
};

/// A state, and the ways to get a runtime into it.
struct KnownState {
  std::string key;
  Mark mark;
  Cursor::Path path;            ///< From the entry to the mark.
  std::optional<Command> last;  ///< Played after either.
};

/// Asks one copy of an external runtime for the successors of states.
class Expander {
 public:
  /// `restarts` is null if a copy that fails is not to be replaced.
  Expander(ExternalGame& game, const SearchQuery& query, RestartBudget* restarts)
      : game_(game),
        query_(query),
        cursor_(*game.runtime, {query.start, game.restores, std::nullopt, restarts}) {}
  ~Expander() { close(); }

  /// Where the path leads from the entry; nothing if a command is refused.
  absl::StatusOr<std::optional<Observation>> follow(std::span<const Command> path);
  /// Of the state that `follow` ended in.
  [[nodiscard]] Digest state_hash() const { return cursor_.state_hash().value_or(Digest()); }

  using WorthSaving = std::function<bool(const Observation&)>;
  /// Tries every command there. An empty `worth_saving` saves none.
  absl::StatusOr<std::vector<Transition>> successors(const KnownState& from,
                                                     const WorthSaving& worth_saving);
  /// Frees a state that is needed no more. A failure shows on the next request.
  void drop(const Mark& mark);
  /// Ends the copy; the next request starts another.
  void close() { game_.close(cursor_); }

 private:
  [[nodiscard]] std::vector<Command> from_reset(std::span<const Command> path) const;
  absl::Status go_to(const KnownState& state);
  absl::Status try_commands(const KnownState& from, const WorthSaving& worth_saving,
                            std::vector<Transition>& moves);
  absl::StatusOr<Observation> observe();

  ExternalGame& game_;
  const SearchQuery& query_;
  Cursor cursor_;
  std::size_t commands_tried_ = 0;  // In the state at hand; a restart goes on from there.
};

}  // namespace lockstep
