#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/exit_code.h"
#include "base/status.h"
#include "canonical/sha256.h"
#include "replay/judge/verdict.h"
#include "verify/certify/gate.h"

namespace lockstep {

struct Candidate {
  [[nodiscard]] static Candidate read(const JsonNode& node);
  [[nodiscard]] std::string json() const;
  bool operator==(const Candidate&) const = default;

  std::string commit;
  Digest package_hash;
  std::string engine_name;
  std::string engine_version;
};

struct GateSignature {
  std::string signer;
  std::string text;
};

struct Manifest {
  struct Gate {
    std::string name;
    GateStatus status = GateStatus::pending;
  };

  /// What the gates add up to: "failed", "open" or "passed". Never more than that.
  [[nodiscard]] std::string result_of_gates() const;
  [[nodiscard]] judge::Verdict verdict() const;
  [[nodiscard]] ExitCode exit_code() const { return verdict().exit_code(); }
  [[nodiscard]] std::string json() const;

  Candidate candidate;
  std::string result;
  std::vector<Gate> gates;
  std::vector<std::string> limits;
  /// Which gates were built in when it was made: from 2 on, `check` is one.
  std::int64_t gate_set = 2;
  Digest plan_hash;
  std::string evidence_folder;  ///< The name of a folder beside the manifest.
  /// By gate, then by path within that gate's folder.
  std::map<std::string, std::map<std::string, Digest>> evidence;
  std::map<std::string, GateSignature> signatures;  ///< By gate.
};

/// Checks the form only.
absl::StatusOr<Manifest> read_manifest(const std::string& path);
absl::Status write_manifest(const std::string& path, const Manifest& manifest);

}  // namespace lockstep
