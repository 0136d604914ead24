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

/// Replaces those members of `info` that the object has.
void decode_scenario_info(const JsonNode& object, ScenarioInfo& info);

/// The "sample_commands" of a reply to describe.
[[nodiscard]] std::vector<Command> decode_sample_commands(const JsonNode& object);

/// A list of JSON Pointers; absent gives none.
[[nodiscard]] std::vector<std::string> decode_pointers(const JsonNode& list);

}  // namespace lockstep
