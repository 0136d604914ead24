#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "verify/compare/context.h"
#include "verify/compare/path_cursor.h"

namespace lockstep::compare {

/// A path whose last step, or whose reset if it is empty, is the first on which the sides differ.
struct Counterexample {
  Path path;
  Reply expected;  ///< The oracle's.
  Reply actual;
  /// If set, this is no divergence: the oracle did as this other scenario of the model does.
  std::optional<std::string> alternative;
};

/// The model and the oracle, moved together and compared after every step.
class RuntimePair {
 public:
  /// Hears of each step of a path, by its number from 1, once it has been compared. Returning
  /// false ends the play.
  using Observer = std::function<bool(std::uint64_t step, const Command& command)>;

  static absl::StatusOr<RuntimePair> open(const Context& context, bool may_restore);

  /// Plays the path. As many of its first `skippable` steps as a mark covers are left out.
  absl::StatusOr<std::optional<Counterexample>> play(PathView path,
                                                     std::uint64_t skippable = UINT64_MAX,
                                                     const Observer& observer = {});
  /// Whether the sides agree on this step.
  absl::StatusOr<bool> step(const Command* command);
  /// After a step on which they did not.
  [[nodiscard]] Counterexample counterexample(Path path) const;
  /// From now on, nothing that was played counts as agreed.
  absl::Status forget_marks() { return oracle_.forget_marks(); }
  absl::Status close();

  [[nodiscard]] PathCursor& model() { return model_; }
  [[nodiscard]] PathCursor& oracle() { return oracle_; }
  /// The model's last reply, without the oracle's volatile fields.
  [[nodiscard]] const Reply& actual() const { return model_.reply(); }
  /// The optional keys whose absence counted on the last step.
  [[nodiscard]] KeySet compared_keys() const { return compared_keys_; }
  /// Whether the last step compared a hash or a value.
  [[nodiscard]] bool state_compared() const { return state_compared_; }

 private:
  RuntimePair(PathCursor model, PathCursor oracle, const Context& context)
      : model_(std::move(model)), oracle_(std::move(oracle)), context_(&context) {}

  bool replies_agree(bool is_step);
  // How many moves both sides have played; nothing if they differ at the reset.
  absl::StatusOr<std::optional<std::size_t>> begin(PathView skippable);

  PathCursor model_;
  PathCursor oracle_;
  const Context* context_;
  bool state_compared_ = false;
  KeySet compared_keys_ = 0;
};

}  // namespace lockstep::compare
