#include "oracle/target/input_command.h"

#include <utility>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "oracle/keys.h"

namespace lockstep::target {
namespace {

using NameList = std::vector<std::string>;

constexpr std::size_t kMostListedInputs = 4096;
constexpr std::int64_t kLongestInput = 1'000'000;

// An action's first four words hold the keys.
constexpr std::size_t kPlaceWord = 4;
constexpr std::size_t kButtonWord = 5;
constexpr std::int32_t kHasX = 1 << 8;
constexpr std::int32_t kHasY = 1 << 9;

const NameList& mouse_button_names() {
  static const NameList kNames = {"left", "right", "middle"};
  return kNames;
}

// In the order of `known`, and each once.
NameList read_offered_names(const JsonNode& node, std::span<const std::string> known) {
  std::vector<bool> is_offered(known.size());
  for (const JsonNode& item : node.items()) is_offered[item.choice(known)] = true;
  NameList names;
  for (std::size_t at = 0; at < known.size(); ++at) {
    if (is_offered[at]) names.push_back(known[at]);
  }
  return names;
}

std::vector<std::optional<std::int64_t>> read_offered_places(const JsonNode& node) {
  if (!node.exists()) return {std::nullopt};
  std::vector<std::optional<std::int64_t>> places;
  if (node.is(JsonNode::Kind::object)) {
    node.allow_only({"min", "max", "step"});
    const std::int64_t low = node["min"].integer(INT16_MIN, INT16_MAX);
    const std::int64_t high = node["max"].integer(low, INT16_MAX);
    const std::int64_t step = node["step"].integer_or(1, 1, INT16_MAX);
    for (std::int64_t place = low; place <= high; place += step) places.emplace_back(place);
    return places;
  }
  for (const JsonNode& item : node.items()) places.emplace_back(item.integer(INT16_MIN, INT16_MAX));
  if (places.empty()) node.fail("expected at least one number");
  return places;
}

// Every choice of up to `most` of the names, the empty one first; cut off once there are too many.
std::vector<NameList> choices_among(const NameList& names, std::size_t most) {
  std::vector<NameList> choices(1);
  for (const std::string& name : names) {
    for (std::size_t at = 0, end = choices.size(); at < end && end <= kMostListedInputs; ++at) {
      if (choices[at].size() == most) continue;
      choices.push_back(choices[at]);
      choices.back().push_back(name);
    }
  }
  return choices;
}

}  // namespace

InputCommand InputCommand::read(const JsonNode& node) {
  if (node.exists()) node.allow_only({"keys", "x", "y", "buttons"});
  const NameList keys = node.exists() ? read_offered_names(node["keys"], key_names())
                                      : NameList{"space", "up", "down", "right", "left"};
  const NameList buttons = read_offered_names(node["buttons"], mouse_button_names());
  const auto columns = read_offered_places(node["x"]);
  const auto rows = read_offered_places(node["y"]);
  const std::vector<NameList> clicks = choices_among(buttons, buttons.size());
  const std::size_t mouse_forms = columns.size() * rows.size() * clicks.size();

  // With many keys, fewer are held together.
  std::vector<NameList> chords;
  for (const std::size_t most : {keys.size(), std::size_t{2}, std::size_t{1}}) {
    chords = choices_among(keys, most);
    if (chords.size() * mouse_forms <= kMostListedInputs) break;
  }
  InputCommand command;
  if (chords.size() * mouse_forms > kMostListedInputs) {
    node.fail(cat("this makes more than ", kMostListedInputs,
                  " commands; offer fewer places, with a \"step\" or a list"));
    return command;
  }
  for (std::size_t form = 0; form < chords.size() * mouse_forms; ++form) {
    auto next = [rest = form](const auto& options) mutable -> const auto& {
      return options[std::exchange(rest, rest / options.size()) % options.size()];
    };
    JsonWriter args;
    args.begin_object();
    if (const NameList& click = next(clicks); !buttons.empty()) args.field("buttons", click);
    if (const NameList& chord = next(chords); !keys.empty()) args.field("keys", chord);
    if (const auto& x = next(columns)) args.field("x", *x);
    if (const auto& y = next(rows)) args.field("y", *y);
    command.listed_.push_back({std::string(kName), args.end_object().take()});
  }
  return command;
}

std::optional<Action> InputCommand::action_for(const Command& command, Reply& refused) {
  const absl::StatusOr<JsonDocument> document = JsonDocument::parse(command.args, "args");
  Action action{.command = kNumber};
  if (document.ok()) {
    const JsonNode args = document->root();
    args.allow_only({"keys", "x", "y", "buttons", "ticks"});
    action.hold = static_cast<std::uint32_t>(args["ticks"].integer_or(1, 1, kLongestInput));
    for (const JsonNode& item : args["keys"].items()) {
      const std::size_t key = item.choice(key_names());
      action.args[key / 32] |= static_cast<std::int32_t>(1U << key % 32);
    }
    for (const JsonNode& item : args["buttons"].items()) {
      action.args[kButtonWord] |= 1 << item.choice(mouse_button_names());
    }
    const auto place = [&](std::string_view axis, std::int32_t flag) -> std::uint32_t {
      if (args[axis].exists()) action.args[kButtonWord] |= flag;
      return static_cast<std::uint16_t>(args[axis].integer_or(0, INT16_MIN, INT16_MAX));
    };
    const std::uint32_t x = place("x", kHasX);
    action.args[kPlaceWord] = static_cast<std::int32_t>(x | place("y", kHasY) << 16);
  }
  const absl::Status status = document.ok() ? document->status() : document.status();
  if (status.ok()) return action;
  refused.refuse(refusal::kBadRequest, message_of(status));
  return std::nullopt;
}

Input InputCommand::input_of(const Action& action) {
  Input input{.buttons = static_cast<std::uint8_t>(action.args[kButtonWord])};
  for (std::size_t key = 0; key < input.keys.size(); ++key) {
    input.keys[key] = (action.args[key / 32] >> key % 32 & 1) != 0;
  }
  const std::int32_t place = action.args[kPlaceWord];
  if ((action.args[kButtonWord] & kHasX) != 0) input.x = static_cast<std::int16_t>(place);
  if ((action.args[kButtonWord] & kHasY) != 0) input.y = static_cast<std::int16_t>(place >> 16);
  return input;
}

}  // namespace lockstep::target
