#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "canonical/diff.h"
#include "canonical/pointer_set.h"
#include "oracle/protocol.h"

namespace lockstep {

/// Which fields count in a comparison. Pointers are into `values`; the other parts of a reply are
/// "/@tick", "/@hash", "/@events", "/@status", "/@scene", "/@legal", "/@reached", "/@broken" and
/// "/@error". `only` narrows the values and those parts, but never drops the tick or a refusal.
struct FieldMask {
  static absl::StatusOr<FieldMask> parse(const std::vector<std::string>& only,
                                         const std::vector<std::string>& ignore);

  /// Takes a pointer such as /objects/*/id.
  absl::Status add_key(const std::string& pointer);
  /// Takes POINTER=AMOUNT.
  absl::Status add_tolerance(const std::string& text);

  [[nodiscard]] bool empty() const { return only.empty() && ignore.empty(); }
  [[nodiscard]] bool counts(std::string_view pointer) const;
  /// For reports: each ignored pointer, then "all but POINTER" for each of `only`.
  [[nodiscard]] std::vector<std::string> left_out() const;

  /// Whether two numbers are near enough to count as equal.
  [[nodiscard]] bool tolerates(const FieldDifference& field) const;

  struct Tolerance {
    PointerSet fields;
    std::string amount;  ///< A decimal number.
  };

  PointerSet only;
  PointerSet ignore;
  bool by_values = false;  ///< Ignore hashes wherever both sides have values.
  /// The fields that tell the elements of lists apart. Other lists are aligned by their content.
  std::vector<std::string> keys;
  bool by_position = false;  ///< Align no list.
  std::vector<Tolerance> tolerances;
};

struct PlayedCommand {
  std::uint64_t sequence = 0;
  Tick tick = 0;  ///< Before the command.
  Command command;
};

/// A step on which two runs disagree. "Expected" is the trace, or the oracle.
struct Divergence {
  Tick tick = 0;                       ///< Of the actual side, after the command.
  std::uint64_t command_sequence = 0;  ///< 0 at a reset.
  std::optional<Digest> expected_hash;
  std::optional<Digest> actual_hash;
  /// Differing values, and other parts of the reply under their "/@" names. Empty if only the
  /// hashes differ.
  std::vector<FieldDifference> fields;
  bool hash_is_unexplained = false;  ///< The hashes disagree in a way that no field accounts for.
  std::vector<std::string> notes;    ///< Explanations, as sentences.
  std::vector<PlayedCommand> recent_commands;  ///< The last few, ending with this step's.
};

struct Comparison {
  /// Without command_sequence and recent_commands, which only the caller knows.
  std::optional<Divergence> divergence;
  /// Whether a hash, or at least one value, was compared.
  bool state_compared = false;
};

/// Compares everything that `expected` holds with `actual`, and the broken invariants of both.
/// `previous_values` may be empty.
[[nodiscard]] Comparison compare_replies(const Reply& expected, const Reply& actual,
                                         const FieldMask& mask, std::string_view previous_values);

/// Tells whether two runs that have diverged would match if one were shifted by some steps.
class ShiftDetector {
 public:
  struct Shift {
    std::int64_t steps = 0;  ///< How far the actual side is behind; negative if it is ahead.
    /// If only some fields are shifted, these. The others match as they stand.
    std::vector<std::string> fields;
    std::size_t steps_seen = 0;  ///< After the divergence.

    /// For Divergence::notes.
    [[nodiscard]] std::string sentence() const;
  };

  ShiftDetector() = default;
  /// One that looks at this many steps, and so finds shifts of up to about half as many.
  explicit ShiftDetector(std::size_t steps) : steps_(steps) {}

  /// Give it the step before the divergence, that step, and following ones while it wants more.
  void add(const Reply& expected, const Reply& actual);
  [[nodiscard]] bool wants_more() const;
  /// The smallest shift that fits.
  [[nodiscard]] std::optional<Shift> shift(const FieldMask& mask) const;
  /// Its sentence.
  [[nodiscard]] std::optional<std::string> finding(const FieldMask& mask) const;

 private:
  std::size_t steps_ = 10;
  std::vector<Reply> expected_;
  std::vector<Reply> actual_;
};

}  // namespace lockstep
