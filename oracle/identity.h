#pragma once

#include <span>
#include <string>

#include "base/status.h"
#include "oracle/protocol.h"

namespace lockstep {

class Runtime;

/// What tells one build of a runtime from another.
struct CodeIdentity {
  /// In hex, of the content of all that it ran, loaded and read; empty if that is not known.
  std::string digest;
  std::string unknown_because;
};

/// The runtime is started and watched for a short play, with the commands of `alphabet` unless that
/// is empty. What it would load only later is not seen, nor what a plug-in read for a scenario that
/// had been loaded before.
absl::StatusOr<CodeIdentity> code_identity(const Runtime& runtime, const Start& start = {},
                                           std::span<const Command> alphabet = {});

/// The hashes of only the profile, or of the programs and scripts that a shell line spells out.
/// Stored checkpoints hold this value, so it must not change.
absl::StatusOr<std::string> hashes_of_named_files(const Runtime& runtime);

}  // namespace lockstep
