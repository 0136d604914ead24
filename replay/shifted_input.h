#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "replay/replayer.h"

namespace lockstep {

/// Plays the trace again with every command one step early, and one step late. If the states then
/// agree until some steps past `diverged_frame`, gives a sentence for Divergence::notes.
[[nodiscard]] std::optional<std::string> shifted_input_note(const std::string& trace,
                                                            const Runtime& runtime,
                                                            const FieldMask& mask,
                                                            std::uint64_t diverged_frame);

}  // namespace lockstep
