#include "replay/judge/verdict.h"

namespace lockstep::judge {

Verdict& Verdict::add_evidence(bool exists) {
  has_evidence_ |= exists;
  return *this;
}

Verdict& Verdict::add_finding(bool exists) {
  if (exists) worst_ = worse(worst_, ExitCode::finding);
  return *this;
}

Verdict& Verdict::add_error(const absl::Status& error) {
  worst_ = worse(worst_, exit_code_of(error));
  return *this;
}

Verdict& Verdict::add_caveats(std::span<const Caveat> caveats) {
  for (const Caveat& caveat : caveats) {
    if (caveat.prevents_pass) worst_ = worse(worst_, ExitCode::inconclusive);
    caveats_.push_back(caveat);
  }
  return *this;
}

Verdict& Verdict::add_part(const Verdict& part) {
  worst_ = worse(worst_, part.exit_code());
  return add_evidence().add_caveats(part.caveats_);
}

ExitCode Verdict::exit_code() const {
  return worse(worst_, has_evidence_ ? ExitCode::passed : ExitCode::inconclusive);
}

}  // namespace lockstep::judge
