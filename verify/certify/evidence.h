#pragma once

#include <map>
#include <string>

#include "base/status.h"
#include "verify/certify/manifest.h"
#include "verify/certify/plan.h"

// An evidence folder holds the plan, and for each automated gate a folder with its record.
namespace lockstep {

inline constexpr char kPlanCopyName[] = "plan.yaml";
inline constexpr char kRecordName[] = "record.json";

/// What one run of a gate saw.
struct GateRecord {
  [[nodiscard]] std::string json(const std::string& gate, const Manifest& manifest) const;

  bool was_skipped = false;
  std::vector<std::string> cases;    ///< JSON objects.
  std::vector<std::string> changed;  ///< Paths of the unpacked package that the gate altered.
};

/// In the form of Manifest::evidence. The plan's copy is left out: it has a hash of its own.
absl::StatusOr<decltype(Manifest::evidence)> hash_evidence(const std::string& folder);

/// One case on its own.
[[nodiscard]] Judgement judge_case(const GateKind& kind, const JsonNode& observed,
                                   const Digest& package);

/// Works out the manifest's gates, limits and result from the records in the folder. A human gate
/// has the status in `verdicts`, or else is pending. A record of another candidate is an error.
absl::Status judge_evidence(const Plan& plan, const std::string& folder,
                            const std::map<std::string, GateStatus>& verdicts, Manifest& manifest);

}  // namespace lockstep
