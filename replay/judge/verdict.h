#pragma once

#include <span>
#include <vector>

#include "base/caveat.h"
#include "base/exit_code.h"
#include "base/status.h"

namespace lockstep::judge {

/// What a run has earned, and the only place that turns it into an exit code. It starts as
/// unverified, and only evidence makes it a pass. (lockstep::Verdict is the word that replay prints
/// for one.)
class Verdict {
 public:
  /// Something was really compared, checked or searched to its end.
  Verdict& add_evidence(bool exists = true);
  /// A fault of the game that nothing excuses.
  Verdict& add_finding(bool exists = true);
  /// An ok status adds nothing. A cancelled one makes the run unverified.
  Verdict& add_error(const absl::Status& error);
  Verdict& add_caveats(std::span<const Caveat> caveats);
  /// One part of a larger run, which passes only if all its parts do.
  Verdict& add_part(const Verdict& part);

  [[nodiscard]] ExitCode exit_code() const;
  [[nodiscard]] const std::vector<Caveat>& caveats() const { return caveats_; }

 private:
  bool has_evidence_ = false;
  ExitCode worst_ = ExitCode::passed;
  std::vector<Caveat> caveats_;
};

}  // namespace lockstep::judge
