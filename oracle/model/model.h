#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/call_guard.h"
#include "base/status.h"
#include "canonical/sha256.h"
#include "oracle/model/game_description.h"
#include "oracle/model/scratch.h"
#include "sim/frame.h"

namespace lockstep {

/// One state of a Model, opaque outside the game. Copying it copies the state.
class ModelState {
 public:
  ModelState() = default;
  explicit ModelState(std::size_t size) { clear(size); }
  /// Makes it `size` zero bytes.
  void clear(std::size_t size) { blocks_.assign(size / sizeof(Block) + 1, Block{}); }
  /// Whether it has room for a state of this size.
  [[nodiscard]] bool holds(std::size_t size) const {
    return blocks_.size() == size / sizeof(Block) + 1;
  }
  [[nodiscard]] void* data() { return blocks_.data(); }
  [[nodiscard]] const void* data() const { return blocks_.data(); }

 private:
  struct alignas(std::max_align_t) Block {
    std::byte bytes[alignof(std::max_align_t)];
  };
  std::vector<Block> blocks_;
};

/// What a reply says of a state besides its values, with a bit for each described name.
struct StateMarks {
  GameStatus status = GameStatus::running;
  std::uint64_t legal = 0;
  std::vector<std::uint64_t> reached;
  std::vector<std::uint64_t> broken;
};

/// A compiled game with one scenario loaded: the plug-in interface with its optional parts filled
/// in. It is immutable, and threads may share it. This is the fast way in, with no text per step.
/// Every call into the game is a guarded call, which fails if the game breaks its contract.
class Model {
 public:
  Model(const Model&) = delete;
  ~Model();

  /// With this scenario's content, stages and invariants.
  [[nodiscard]] const GameDescription& description() const { return description_; }
  [[nodiscard]] std::size_t state_size() const { return game_.state_size; }
  [[nodiscard]] std::size_t packed_size() const { return game_.packed_size; }
  /// The leading packed bytes that decide a state's future.
  [[nodiscard]] std::size_t key_size() const { return game_.key_size; }
  [[nodiscard]] std::size_t max_actions() const { return game_.max_actions; }
  /// Covers the game's name, the packed sizes, the scenario's name or file, and the media.
  [[nodiscard]] const Digest& scenario_identity() const { return scenario_identity_; }
  /// Covers all that and the description.
  [[nodiscard]] const Digest& identity() const { return identity_; }

  [[nodiscard]] ModelState reset(std::uint64_t seed) const;
  [[nodiscard]] GameStatus status(const ModelState& state) const;
  /// The actions, held in `room`; none once the game is over.
  std::span<const Action> legal(const ModelState& state, std::vector<Action>& room,
                                int refinement = LOCKSTEP_EXACT) const;
  /// Whether the game has too many actions to list, so that `legal` gives only some.
  [[nodiscard]] bool samples_actions() const { return game_.sample_actions != nullptr; }
  /// Some legal actions, chosen by `seed`; all of them if the game does not sample.
  std::span<const Action> sample(const ModelState& state, std::uint64_t seed,
                                 std::vector<Action>& room) const;
  /// A bit for each command that has a legal action.
  [[nodiscard]] std::uint64_t legal_commands(const ModelState& state,
                                             std::vector<Action>& room) const;
  /// Runs a whole command with its hold. Returns the ticks that it took; 0 if it is refused.
  Tick execute(ModelState& state, const Action& action,
               const lockstep_event_sink* events = nullptr) const;

  /// Replaces `out` with the canonical JSON. Fails if a plug-in writes something else than a state.
  absl::Status values(const ModelState& state, std::string& out, bool with_hidden = false) const;
  /// The same with no copy: `json` lies in `room`.
  absl::Status values(const ModelState& state, Scratch& room, std::string_view& json,
                      bool with_hidden = false) const;
  void pack(const ModelState& state, std::uint8_t* packed) const;
  /// `state` may be default-constructed.
  [[nodiscard]] bool unpack(const std::uint8_t* packed, ModelState& state) const;
  /// For bytes that the game packed itself.
  void unpack_own(const std::uint8_t* packed, ModelState& state) const;

  /// Whether the game has a second packed form, which leaves out spare capacity.
  [[nodiscard]] bool has_used_form() const { return game_.pack_used != nullptr; }
  struct UsedForm {
    std::string_view key;
    std::string_view unkeyed;
  };
  /// Valid until this thread packs again.
  [[nodiscard]] UsedForm pack_used(const ModelState& state) const;
  /// Takes any bytes.
  [[nodiscard]] bool unpack_used(const UsedForm& form, ModelState& state) const;
  /// The same model, whose packed form is the used one, padded to `room`. `start` must fit. A state
  /// that does not fit is packed as `start`, and `outgrown` then says that nothing is to be
  /// trusted.
  [[nodiscard]] static std::shared_ptr<const Model> narrowed(std::shared_ptr<const Model> whole,
                                                             const ModelState& start,
                                                             lockstep_used_size room);
  /// The model that this one was narrowed from, or else itself.
  [[nodiscard]] const Model& whole() const { return whole_ ? *whole_ : *this; }
  /// The room that the largest state so far would have needed, if that is more than there is.
  [[nodiscard]] std::optional<lockstep_used_size> outgrown() const;

  /// Fails as a guarded call does, where no error can be returned.
  [[noreturn]] void fail(const ModelState& state, const Action* action, const char* fault) const;

  [[nodiscard]] bool has_reached() const { return game_.reached != nullptr; }
  [[nodiscard]] bool has_broken() const { return game_.broken != nullptr; }
  /// Each fills `words` with one bit for each content id, or each invariant, of the description.
  void reached(const ModelState& state, std::vector<std::uint64_t>& words) const;
  void broken(const ModelState& state, std::vector<std::uint64_t>& words) const;
  /// All of them in one call, for step after step. Returns whether any has changed.
  bool update_marks(const ModelState& state, StateMarks& marks, std::vector<Action>& room) const;

  /// Only if the description has refinements.
  [[nodiscard]] std::uint64_t coarse_key(const ModelState& state, int refinement) const;
  /// As lockstep_game::expand. It may stop at a state that refuses an action which it lists.
  std::size_t expand(const std::uint8_t* parents, std::size_t count, int refinement,
                     lockstep_successors& out) const;

 private:
  friend class CompiledGame;
  Model() = default;

  Tick execute_from(const void* before, ModelState& state, const Action& action,
                    const lockstep_event_sink* events, const char* function) const;

  std::uint64_t commands_while_running(const ModelState& state, std::vector<Action>& room) const;
  absl::Status make_canonical(Scratch& room, std::string_view& json) const;
  std::span<const Action> checked_actions(std::size_t count, std::vector<Action>& room) const;
  void pack_narrow(const ModelState& state, std::uint8_t* packed) const;

  GuardedCall::Callee callee_;
  lockstep_game game_{};
  void* model_ = nullptr;
  GameDescription description_;
  Digest scenario_identity_;
  Digest identity_;

  // Only in a narrowed model.
  std::shared_ptr<const Model> whole_;
  std::vector<std::uint8_t> packed_start_;
  mutable std::atomic<std::size_t> largest_key_ = 0;
  mutable std::atomic<std::size_t> largest_unkeyed_ = 0;
};

}  // namespace lockstep
