#pragma once

namespace lockstep {

/// The processors that this process may use; at least 1.
[[nodiscard]] unsigned available_processors();

}  // namespace lockstep
