#include "traverse/space/space_factory.h"

#include "base/cat.h"
#include "replay/probes/probes.h"

namespace lockstep {
namespace {

constexpr int kProbeAttempts = 3;
constexpr std::uint64_t kLegalProbeSteps = 128;

Probed sample_legal_lists(const Runtime& runtime, const Start& start, bool restores) {
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime, {start}));
  LOCKSTEP_ASSIGN(const auto runs, play_reference_runs(cursor, {}, kLegalProbeSteps));
  LOCKSTEP_TRY(cursor.close());
  LegalTally tally;
  return probe_legal(runtime, runs, {}, restores, tally);
}

}  // namespace

absl::Status run_probe(const Runtime& runtime, std::string_view subject,
                       const std::function<absl::Status()>& probe) {
  for (int attempt = 1; attempt <= kProbeAttempts; ++attempt) {
    absl::Status status = probe();
    if (!is_runtime_failure(status) || runtime.traits().in_process) return status;
    if (attempt != 1 && attempt != kProbeAttempts) continue;
    runtime.control()->add({Caveat::Kind::swallowed,
                            cat("the runtime failed ", attempt == 1 ? "in a" : "in every",
                                " test of its ", subject, ": ", message_of(status)),
                            attempt == kProbeAttempts});
  }
  return absl::OkStatus();
}

absl::Status check_legal_lists(const Runtime& runtime, const Start& start, bool restores) {
  std::optional<Finding> found;
  LOCKSTEP_TRY(run_probe(runtime, "legal commands", [&]() -> absl::Status {
    LOCKSTEP_ASSIGN(found, sample_legal_lists(runtime, start, restores));
    return absl::OkStatus();
  }));
  return found ? runtime_failure(cat(runtime.spelling(), ": ", found->text())) : absl::OkStatus();
}

}  // namespace lockstep
