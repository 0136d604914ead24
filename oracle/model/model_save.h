#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "oracle/model/model.h"

// A model's save, which is the same on every machine. docs/formats.md has its parts.
namespace lockstep {

struct ModelSave {
  ModelState state;
  Tick tick = 0;
};

[[nodiscard]] std::string encode_save(const Model& model, const ModelState& state, Tick tick);

/// Refuses a damaged save, and one from another game, scenario, original or layout.
absl::StatusOr<ModelSave> decode_save(const Model& model, std::string_view text);

}  // namespace lockstep
