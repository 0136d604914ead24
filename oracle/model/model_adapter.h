#pragma once

#include <memory>

#include "oracle/adapter.h"
#include "oracle/model/compiled_game.h"

namespace lockstep {

/// Runs a compiled game in this process.
[[nodiscard]] std::unique_ptr<OracleAdapter> make_model_adapter(
    std::shared_ptr<const CompiledGame> game);

}  // namespace lockstep
