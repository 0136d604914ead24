#pragma once

#include <string>

#include "evidence/inventory/vault.h"

namespace lockstep {

/// Each ends in a line break.
[[nodiscard]] std::string vault_text(const std::string& vault, const VaultReport& report);
[[nodiscard]] std::string vault_json(const std::string& vault, const VaultReport& report);

}  // namespace lockstep
