#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "canonical/pointer_set.h"
#include "oracle/runtime.h"
#include "traverse/space/space.h"

namespace lockstep {

inline constexpr std::size_t kExternalKeySize = 16;

/// What all the expanders of one external runtime share.
struct ExternalGame {
  void note(const std::string& text);

  const Runtime* runtime = nullptr;
  ScenarioInfo info;  ///< Its last invariant stands for any that the runtime did not declare.
  PointerSet unkeyed;
  std::vector<Command> alphabet;  ///< Empty to ask for the legal commands.
  bool restores = false;
  bool saves_are_portable = false;
  unsigned max_restarts = 0;
  std::function<void(const std::string&)> on_note;

  std::atomic<unsigned> restarts = 0;
  std::atomic<std::uint32_t> processes = 0;
  std::atomic<bool> warned_of_alphabet = false;
  std::mutex note_mutex;
};

/// A state as an external runtime shows it.
struct Observation {
  std::string key;
  GameStatus status = GameStatus::running;
  std::vector<std::uint64_t> marks;

  void fields(auto& archive) { archive(key, status, marks); }
};

struct SavedState {
  std::string text;
  std::uint32_t process = 0;  ///< Which copy of the runtime gave it; 0 if there is none.
};

/// An accepted command and where it led.
struct Transition {
  Command command;
  Observation to;
  SavedState saved;

  void fields(auto& archive) { archive(command, to); }
};

/// A state, and the ways to get a runtime into it.
struct KnownState {
  std::string key;
  SavedState saved;
  std::function<std::vector<Command>()> path;  ///< From the entry to what `saved` holds.
  std::optional<Command> last;                 ///< Played after either.
};

/// Steers one copy of an external runtime, by restore if it can and else by reset and replay. A
/// copy that crashes or hangs is replaced, within the plan's bound.
class Expander {
 public:
  Expander(ExternalGame& plan, const SearchQuery& query) : plan_(plan), query_(query) {}
  ~Expander();

  /// Where the path leads from the entry; nothing if a command is refused.
  absl::StatusOr<std::optional<Observation>> follow(std::span<const Command> path);
  /// Likewise, but a failure costs none of the plan's restarts.
  absl::StatusOr<std::optional<Observation>> follow_once(std::span<const Command> path);
  /// Of the state that `follow` ended in.
  [[nodiscard]] Digest state_hash() const { return state_hash_; }

  using WorthSaving = std::function<bool(const Observation&)>;
  /// Tries every command there. An empty `worth_saving` saves none.
  absl::StatusOr<std::vector<Transition>> fan_out(const KnownState& from,
                                                  const WorthSaving& worth_saving);
  /// Frees a state that is needed no more. A failure shows on the next request.
  void drop(const SavedState& saved);

 private:
  absl::Status with_restarts(const std::function<absl::Status()>& attempt);
  absl::Status launch();
  absl::StatusOr<bool> play(std::span<const Command> commands);
  absl::StatusOr<bool> replay(std::span<const Command> path);
  absl::Status observe_end(std::span<const Command> path, std::optional<Observation>& end);
  absl::Status go_to(const KnownState& destination);
  absl::Status try_commands(const KnownState& from, const WorthSaving& worth_saving,
                            std::vector<Transition>& moves);
  absl::StatusOr<SavedState> save();
  [[nodiscard]] bool can_restore(const SavedState& saved) const;
  absl::StatusOr<Reply> whole_reply();
  absl::StatusOr<Observation> observe();

  ExternalGame& plan_;
  const SearchQuery& query_;
  std::optional<Session> session_;
  std::uint32_t process_ = 0;
  std::size_t commands_tried_ = 0;  // In the state at hand; a restart goes on from there.
  Digest state_hash_;
};

}  // namespace lockstep
