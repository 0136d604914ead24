#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/model/model.h"
#include "replay/judge/comparison.h"
#include "verify/compare/moves.h"

namespace lockstep::compare {

/// Some steps of an original are decided by what no model holds, such as a race in its code.
/// A compiled model lists the other outcome as a scenario named "SCENARIO~NAME", with the same
/// states and commands. Threads may share this.
class Alternatives {
 public:
  /// None.
  Alternatives() = default;
  static absl::StatusOr<Alternatives> of(const CompiledGame& game, const Start& start,
                                         const Hello& oracle);

  /// The scenario under which the path's last step, from the state that the main scenario had
  /// before it, gives just what the oracle gave.
  [[nodiscard]] std::optional<std::string> explain(PathView path, const Reply& expected,
                                                   const FieldMask& mask, KeySet keys) const;

 private:
  struct Alternative {
    std::string scenario;
    std::shared_ptr<const Model> model;
  };

  std::shared_ptr<const Model> main_;
  std::uint64_t seed_ = 0;
  PointerSet volatile_;
  std::vector<Alternative> alternatives_;
};

}  // namespace lockstep::compare
