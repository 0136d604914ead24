#pragma once

#include <string_view>
#include <vector>

#include "base/json_document.h"
#include "canonical/json_message.h"
#include "oracle/protocol.h"
#include "oracle/request.h"

// Protocol messages from parsed lines. What is wrong is recorded in the message or document.
namespace lockstep {

void decode_request(JsonMessage& message, Request& request);

/// The members "command" and "args".
void decode_command(JsonMessage& message, Command& command);

/// Reads "ok". If it is false, fills in the refusal.
[[nodiscard]] bool decode_acceptance(JsonMessage& message, Reply& reply);

/// The reply to reset, step, snapshot or restore.
void decode_reply(JsonMessage& message, const PointerSet& volatile_fields, Reply& reply);

/// An accepted reply to legal.
[[nodiscard]] std::vector<Command> decode_legal(JsonMessage& message);

/// An accepted reply to hello.
[[nodiscard]] Hello decode_hello(const JsonNode& reply);

/// Whether that reply says that 3.0 stands for 3.
[[nodiscard]] bool has_whole_floats(const JsonNode& hello);

/// Replaces those members of `info` that the object has.
void decode_scenario_info(const JsonNode& object, ScenarioInfo& info);

/// A list of {"command","args"}; absent or null gives none.
[[nodiscard]] std::vector<Command> decode_commands(const JsonNode& list, bool whole_floats = false);

/// A list of JSON Pointers; absent gives none.
[[nodiscard]] std::vector<std::string> decode_pointers(const JsonNode& list);

}  // namespace lockstep
