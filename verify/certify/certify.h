#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/exit_code.h"
#include "base/status.h"
#include "verify/certify/manifest.h"

namespace lockstep {

struct CertifyOptions {
  std::string plan;
  std::string manifest = "manifest.yaml";
  std::string package;  ///< This and the next two replace the plan's.
  std::string commit;
  std::string engine_version;
  std::vector<std::string> skip;  ///< Gates to leave pending.
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

/// Removes an earlier manifest, runs the plan's gates on a private copy of the package, and writes
/// the manifest and its evidence folder. With no package, clean_build makes it, and it is kept
/// beside the manifest.
absl::StatusOr<Manifest> certify(const CertifyOptions& options);

struct VerifyOptions {
  std::string manifest;
  std::string package;
  std::string allowed_signers;  ///< Never taken from the manifest, which anyone could edit.
  std::string plan;             ///< If given, the plan that must have been run.
};

struct Verification {
  [[nodiscard]] ExitCode exit_code() const {
    return manifest.verdict().add_finding(!faults.empty()).exit_code();
  }

  Manifest manifest;
  std::vector<std::string> faults;  ///< If there is any, the manifest means nothing.
};

/// Judges the evidence again. It runs nothing that the manifest, its plan or the package names.
absl::StatusOr<Verification> verify_manifest(const VerifyOptions& options);

/// Has a person sign a pending human gate of a manifest that verifies, and rewrites the manifest.
absl::StatusOr<Manifest> sign_gate(const VerifyOptions& options, const std::string& gate,
                                   GateStatus verdict, const std::string& key);

}  // namespace lockstep
