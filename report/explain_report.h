#pragma once

#include <string>

#include "base/json_writer.h"
#include "verify/explain/explain.h"

namespace lockstep {

/// What follows replay's own text on a terminal; empty if nothing diverged.
[[nodiscard]] std::string explanation_text(const explain::Explanation& explanation);

/// The members that `explain` adds to replay's object, each with a comma before it.
[[nodiscard]] std::string explanation_members(const explain::Explanation& explanation);

/// The same, as one member for a page.
[[nodiscard]] std::string explanation_page_member(const explain::Explanation& explanation);

/// "move (game.c:41)", or as much of that as is known, or else "game+0x1f40".
[[nodiscard]] std::string frame_text(const target::Frame& frame);

/// The innermost frames in that form, joined by " < ".
[[nodiscard]] std::string stack_text(std::span<const target::Frame> stack, std::size_t most);

/// "function", "file" and "line", and without a file "module" and "offset".
void write_frame_members(const target::Frame& frame, JsonWriter& json);

}  // namespace lockstep
