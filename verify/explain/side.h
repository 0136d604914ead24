#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/model/model.h"
#include "oracle/target/inspection.h"
#include "replay/drive/cursor.h"
#include "replay/judge/comparison.h"

namespace lockstep::explain {

/// What both sides play, up to the divergence. A *position* is a count of its steps.
struct Script {
  Start start;
  std::vector<std::string> volatile_fields;
  std::vector<Command> steps;
};

/// The runtime or the oracle, at any position of a script.
class Side {
 public:
  /// The script must outlive it.
  static absl::StatusOr<Side> open(const Runtime& runtime, const RuntimeOptions& options,
                                   const Script& script);

  /// Leaves marks on the way, more closely towards the end, where a program can make them.
  absl::Status go_to(std::size_t position);
  /// Plays the next step. A hold may end early, so a refusal is no error.
  absl::Status step();
  /// Starts a new program, and forgets the old one's marks.
  absl::Status restart();
  /// The program has been changed, so its position no longer says what it holds.
  void spoil() { is_spoiled_ = true; }

  [[nodiscard]] const Reply& reply() const { return cursor_.reply(); }
  [[nodiscard]] const Reply& state() const { return cursor_.state(); }
  [[nodiscard]] const Script& script() const { return *script_; }
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }
  [[nodiscard]] const RuntimeOptions& options() const { return options_; }
  /// Null unless it is of that kind.
  [[nodiscard]] target::Inspectable* program() const { return *program_; }
  [[nodiscard]] const Model* model() const { return model_.get(); }
  /// Only of a program.
  [[nodiscard]] absl::StatusOr<ValuePlaces> places() const;

 private:
  Side(Runtime runtime, RuntimeOptions options, Cursor cursor)
      : runtime_(std::move(runtime)), options_(std::move(options)), cursor_(std::move(cursor)) {}
  absl::Status go_back(std::size_t position);

  Runtime runtime_;
  RuntimeOptions options_;
  Cursor cursor_;
  const Script* script_ = nullptr;
  std::shared_ptr<target::Inspectable*> program_;
  std::shared_ptr<const Model> model_;
  std::map<std::size_t, Mark> marks_;
  std::size_t position_ = 0;
  bool is_spoiled_ = true;
};

/// Indexes of whatever there is one of for each side.
inline constexpr std::size_t kExpected = 0;
inline constexpr std::size_t kActual = 1;

/// A value in a program's memory.
struct Cell {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::function<std::string(const std::string& bytes)> json;
};

/// A value on which the sides differ.
struct Difference {
  FieldDifference field;
  /// Known only for one that the profiles do not map.
  std::array<std::optional<Cell>, 2> cells;
};

/// The step on which the sides first differ.
struct Origin {
  std::size_t position = 0;  ///< After that step; 0 for the reset.
  Tick tick = 0;
  std::vector<Difference> differences;  ///< Those that matter most come first.
  /// What differed before it, to no effect.
  std::vector<std::string> harmless;
  std::vector<std::string> findings;
  std::array<std::string, 2> events;  ///< Of that step, as each side gives them.
};

/// Moves the origin back to where the hidden fields of two compiled models first differ.
absl::Status trace_models_back(const Side& expected, const Side& actual, const FieldMask& mask,
                               Origin& origin);

}  // namespace lockstep::explain
