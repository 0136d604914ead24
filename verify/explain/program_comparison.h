#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "verify/explain/c_values.h"
#include "verify/explain/side.h"

namespace lockstep::explain {

/// A scalar that two programs both have, by the names in their debug information.
struct MemoryDifference {
  [[nodiscard]] std::uint64_t address() const { return difference.cells[kActual]->address; }
  /// The same for as long as the value stays where it is.
  [[nodiscard]] std::pair<std::uint64_t, std::uint8_t> identity() const {
    return {address(), actual.first_bit};
  }

  Difference difference;
  CScalar actual;
  /// What the actual side would hold if it agreed. Nothing for a pointer to what it lacks.
  std::optional<WideInteger> remedy;
};

/// Compares all that two programs hold: the structs around their mapped values, their globals, and
/// whatever those point to. Two pointers agree if they lead to objects that go together.
class ProgramComparison {
 public:
  /// Nothing unless both have debug information. The cells that it gives must not outlive it.
  static std::optional<ProgramComparison> open(Side& expected, Side& actual, const FieldMask& mask);
  ProgramComparison(ProgramComparison&&) noexcept;
  ~ProgramComparison();

  /// Moves both sides there.
  absl::StatusOr<std::vector<MemoryDifference>> differences_at(std::size_t position);

 private:
  struct Impl;
  explicit ProgramComparison(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

/// Moves the origin back through the memory of two programs. A difference counts as a cause if the
/// later one goes away once the actual side is given the expected value. `keys` are those compared.
absl::Status trace_programs_back(Side& expected, Side& actual, ProgramComparison& comparison,
                                 const FieldMask& mask, KeySet keys, Origin& origin);

}  // namespace lockstep::explain
