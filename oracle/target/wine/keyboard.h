#pragma once

#include <cstddef>

namespace lockstep::wine {

/// The key at that place in all_keys(), as AgentInput::keys has it.
[[nodiscard]] unsigned windows_key(std::size_t index);

}  // namespace lockstep::wine
