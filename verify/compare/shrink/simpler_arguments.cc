#include "verify/compare/shrink/simpler_arguments.h"

#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "verify/compare/moves.h"

namespace lockstep::compare {
namespace {

std::vector<std::string> shorter_lists(const std::vector<JsonNode>& items) {
  std::vector<std::string> lists;
  if (items.size() > 1) lists.emplace_back("[]");
  for (const JsonNode& dropped : items) {
    JsonWriter list;
    list.begin_array();
    for (const JsonNode& item : items) {
      if (&item != &dropped) list.raw(item.json());
    }
    lists.push_back(list.end_array().take());
  }
  return lists;
}

std::vector<std::string> simpler_values(const JsonNode& value) {
  if (value.is(JsonNode::Kind::array)) return shorter_lists(value.items());
  const std::string json = value.json();
  if (json == "true") return {"false"};
  std::int64_t number = 0;
  if (!absl::SimpleAtoi(json, &number) || number == 0) return {};
  if (number / 2 == 0) return {"0"};
  return {"0", cat(number / 2)};
}

}  // namespace

std::vector<Command> simpler_commands(const Command& command) {
  const absl::StatusOr<JsonDocument> document = JsonDocument::parse(command.args, "args");
  LOCKSTEP_CHECK(document.ok());
  std::vector<Command> commands;
  for (const JsonNode& argument : document->root().members()) {
    for (const std::string& json : simpler_values(argument)) {
      commands.push_back({command.name, with_argument(command.args, argument.key(), json)});
    }
  }
  return commands;
}

}  // namespace lockstep::compare
