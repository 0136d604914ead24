#pragma once

#include <span>
#include <string>

#include "oracle/model/model.h"

// A compiled game in the protocol's terms, the plain way. The adapter does the same with caches.

namespace lockstep {

/// The ticks that the command took; 0 if it is refused. If the game has events, they replace the
/// text at `events`, which may be null.
Tick play_command(const Model& model, ModelState& state, const Command& command,
                  std::string* events = nullptr);
Tick play_action(const Model& model, ModelState& state, const Action& action, std::string& events);

/// Fills in all of a snapshot but its tick.
absl::Status describe_state(const Model& model, const ModelState& state, Reply& reply,
                            bool with_hidden = false);

/// The names whose bits are set, in the form of Reply::reached.
[[nodiscard]] std::string marked_names_json(std::span<const std::string> names,
                                            std::span<const std::uint64_t> words);

[[nodiscard]] std::vector<std::string> command_names(const GameDescription& game);

}  // namespace lockstep
