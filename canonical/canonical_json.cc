#include "canonical/canonical_json.h"

#include "canonical/json_message.h"

namespace lockstep {
namespace {

JsonMessage& shared_message() {
  thread_local JsonMessage message;
  return message;
}

}  // namespace

absl::StatusOr<std::string> canonical_state(std::string_view json,
                                            const PointerSet& volatile_fields,
                                            std::string_view name) {
  JsonMessage& message = shared_message();
  std::string out;
  message.parse(json);
  message.canonical_state(JsonMessage::kWhole, volatile_fields, out);
  LOCKSTEP_TRY(message.status(name, 1));
  return out;
}

absl::StatusOr<std::string> canonical_json(std::string_view json, std::string_view name) {
  JsonMessage& message = shared_message();
  std::string out;
  message.parse(json, JsonMessage::Shape::any);
  message.canonical(JsonMessage::kWhole, JsonMessage::Shape::any, out);
  LOCKSTEP_TRY(message.status(name, 1));
  return out;
}

}  // namespace lockstep
