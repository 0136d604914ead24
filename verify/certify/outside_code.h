#pragma once

#include <span>
#include <string>

#include "base/os/file_watch.h"
#include "verify/certify/gate_context.h"

// A result belongs to the package only if the code that gave it came out of the package.
namespace lockstep {

/// Writes the member "outside" of a case's record. `tools` are the plan's.
void write_outside_files(const UsedFiles& used, std::span<const std::string> tools,
                         const GateContext& context, JsonWriter& record);

/// Records without that member are judged as before.
void judge_outside_files(const JsonNode& observed, Judgement& judgement);

}  // namespace lockstep
