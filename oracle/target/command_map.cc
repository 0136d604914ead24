#include "oracle/target/command_map.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "canonical/children.h"

namespace lockstep::target {
namespace {

constexpr std::int64_t kMaxListedCommands = 4096;
constexpr std::size_t kMaxSetNames = 31;
constexpr std::int32_t kMaxHeldTicks = 1'000'000;

void read_range(const JsonNode& node, const Scalar& scalar, Parameter& parameter) {
  const auto lowest =
      static_cast<std::int64_t>(std::max<WideInteger>(scalar.range().first, INT32_MIN));
  const auto highest =
      static_cast<std::int64_t>(std::min<WideInteger>(scalar.range().second, INT32_MAX));
  // "add" and "scale" move the range, so only the profile knows it.
  const bool moved = node["add"].exists() || node["scale"].exists();
  const std::int64_t floor = moved ? INT32_MIN : lowest;
  const std::int64_t ceiling = moved ? INT32_MAX : highest;
  parameter.low = static_cast<std::int32_t>(node["min"].integer_or(lowest, floor, ceiling));
  parameter.high =
      static_cast<std::int32_t>(node["max"].integer_or(highest, parameter.low, ceiling));
  if (node["default"].exists() || (parameter.low <= 0 && parameter.high >= 0)) {
    parameter.fallback = node["default"].integer_or(0, parameter.low, parameter.high);
  }
}

}  // namespace

bool CommandMap::is_only_named(const JsonNode& argument) {
  return !argument["address"].exists() && !argument["c"].exists() && !argument["register"].exists();
}

void CommandMap::read_bits(const JsonNode& node, const Scalar& scalar, Argument& argument) {
  node.allow_only({"address", "c", "register", "type", "mask", "shift", "bits", "sample"});
  for (const JsonNode& bit : node["bits"].members()) {
    if (argument.numbers.size() == kMaxSetNames) {
      bit.fail(cat("a set has at most ", kMaxSetNames, " names"));
      break;
    }
    argument.parameter.names.push_back(bit.key());
    argument.numbers.push_back(WideInteger{1} << bit.integer(0, 8 * scalar.type().width - 1));
  }
  if (argument.numbers.empty()) node["bits"].fail("expected at least one name");
  argument.parameter.type = Parameter::Type::set;
  argument.parameter.fallback = 0;
  argument.parameter.low = 0;
  argument.parameter.high =
      static_cast<std::int32_t>((std::int64_t{1} << argument.numbers.size()) - 1);
}

void CommandMap::read_choices(const JsonNode& node, const Scalar& scalar, Argument& argument) {
  node.allow_only(
      {"address", "c", "register", "type", "mask", "shift", "add", "choices", "default", "sample"});
  Parameter& parameter = argument.parameter;
  const auto add = [&](const std::string& name, WideInteger number) {
    if (number == 0 && !parameter.fallback) parameter.fallback = parameter.names.size();
    parameter.names.push_back(name);
    argument.numbers.push_back(number);
  };
  const JsonNode choices = node["choices"];
  const auto enumerators = scalar.enumerators();
  const auto enumerator = [&](const JsonNode& name) {
    std::vector<std::string> names(enumerators.size());
    std::ranges::transform(enumerators, names.begin(),
                           [](const auto& entry) { return entry.second; });
    return enumerators[name.choice(names)].first;
  };
  if (choices.is(JsonNode::Kind::array)) {
    for (const JsonNode& name : choices.items()) {
      add(name.string(),
          enumerators.empty() ? WideInteger{parameter.names.size()} : enumerator(name));
    }
  } else if (choices.exists()) {
    for (const JsonNode& choice : choices.members()) {
      const bool is_name = !enumerators.empty() && choice.is(JsonNode::Kind::string);
      add(choice.key(), is_name ? enumerator(choice) : read_number(choice));
    }
  } else {
    for (const auto& [number, name] : enumerators) add(name, number);
  }
  if (parameter.names.empty()) return choices.fail("expected at least one name");
  if (node["default"].exists()) parameter.fallback = node["default"].choice(parameter.names);
  parameter.type = Parameter::Type::choice;
  parameter.low = 0;
  parameter.high = static_cast<std::int32_t>(parameter.names.size() - 1);
}

void CommandMap::read_offered(const JsonNode& node, Argument& argument) {
  const Parameter& parameter = argument.parameter;
  for (const JsonNode& item : node["sample"].items()) {
    std::int64_t value = 0;
    if (parameter.type == Parameter::Type::set) {
      for (const JsonNode& name : item.items())
        value |= std::int64_t{1} << name.choice(parameter.names);
    } else {
      value = parameter.type == Parameter::Type::choice
                  ? static_cast<std::int64_t>(item.choice(parameter.names))
                  : item.integer(parameter.low, parameter.high);
    }
    argument.offered.push_back(static_cast<std::int32_t>(value));
  }
  if (!argument.offered.empty() ||
      std::int64_t{parameter.high} - parameter.low >= kMaxListedCommands)
    return;
  for (std::int64_t value = parameter.low; value <= parameter.high; ++value) {
    argument.offered.push_back(static_cast<std::int32_t>(value));
  }
}

CommandMap::Argument CommandMap::read_argument(const JsonNode& node, const MapContext& context) {
  Argument argument{.parameter = {.name = node.key()}};
  if (!is_only_named(node)) argument.destination = Destination::read(node, context);
  if (!argument.destination && node["type"].exists()) node["address"].required();
  const Scalar scalar =
      argument.destination ? argument.destination->scalar() : Scalar::computed(Address());
  const bool has_range = node["min"].exists() || node["max"].exists();
  if (node["bits"].exists()) {
    read_bits(node, scalar, argument);
  } else if (node["choices"].exists() || (!scalar.enumerators().empty() && !has_range)) {
    read_choices(node, scalar, argument);
  } else if (node["c"].exists() && scalar.is_boolean() && !has_range) {
    node.allow_only({"c", "as"});
    argument.parameter = {node.key(), Parameter::Type::boolean, {}, 0, 1, 0};
  } else {
    node.allow_only({"address", "c", "register", "type", "mask", "shift", "add", "as", "scale",
                     "min", "max", "default", "sample"});
    read_range(node, scalar, argument.parameter);
  }
  read_offered(node, argument);
  return argument;
}

void CommandMap::read_command(const JsonNode& node, const ValueMap& map) {
  node.allow_only({"args", "write"});
  Effect effect{.writes = Write::read_list(node["write"], map)};
  for (const JsonNode& member : node["args"].members()) {
    if (member.key() == "ticks") member.fail("every command has \"ticks\" already");
    if (effect.arguments.size() == LOCKSTEP_MAX_ARGUMENTS) {
      return member.fail(cat("a command has at most ", LOCKSTEP_MAX_ARGUMENTS, " arguments"));
    }
    effect.arguments.push_back(read_argument(member, map.context()));
    is_sampled_ |= !member["sample"].items().empty();
  }
  add_command(node.key(), std::move(effect));
}

void CommandMap::add_command(const std::string& name, Effect effect) {
  Signature signature{.name = name};
  for (const Argument& argument : effect.arguments) {
    signature.parameters.push_back(argument.parameter);
    signature.parameters.back().slot = signature.parameters.size() - 1;
  }
  signature.parameters.push_back({.name = "ticks",
                                  .type = Parameter::Type::hold,
                                  .low = 1,
                                  .high = kMaxHeldTicks,
                                  .fallback = 1});
  std::ranges::sort(signature.parameters, {}, &Parameter::name);
  signatures_.commands.push_back(std::move(signature));
  effects_.push_back(std::move(effect));
}

void CommandMap::list_commands() {
  for (std::size_t command = 0; command < effects_.size(); ++command) {
    const std::vector<Argument>& arguments = effects_[command].arguments;
    std::size_t count = 1;
    for (const Argument& argument : arguments) {
      count *= argument.offered.size();
      if (count == 0 || listed_.size() + count > kMaxListedCommands) return listed_.clear();
    }
    for (std::size_t combination = 0; combination < count; ++combination) {
      Action action = make_action(command);
      for (std::size_t slot = 0, rest = combination; slot < arguments.size(); ++slot) {
        action.args[slot] = arguments[slot].offered[rest % arguments[slot].offered.size()];
        rest /= arguments[slot].offered.size();
      }
      listed_.push_back(signatures_.command_for(action));
    }
  }
}

CommandMap CommandMap::read(const JsonNode& node, const ValueMap& map,
                            const std::optional<InputCommand>& input) {
  CommandMap commands;
  for (const JsonNode& command : node.members()) commands.read_command(command, map);
  if (!node.exists() && !input) commands.add_command("wait", {});
  if (commands.effects_.empty() && !input) node.fail("expected at least one command");
  std::vector<std::string> names(commands.effects_.size());
  std::ranges::transform(commands.signatures_.commands, names.begin(), &Signature::name);
  if (input) {
    if (node[InputCommand::kName].exists())
      node[InputCommand::kName].fail("this command is built in");
    names.emplace_back(InputCommand::kName);
    commands.listed_ = input->listed();
    commands.has_input_ = commands.is_sampled_ = true;
  }
  commands.names_ = name_set_json(std::move(names));
  commands.list_commands();
  return commands;
}

// A set may be given as the number that it stores, as a demo file has it.
Command CommandMap::with_bits_named(const Command& command) const {
  const auto signature = std::ranges::find(signatures_.commands, command.name, &Signature::name);
  if (signature == signatures_.commands.end()) return command;
  const Effect& effect =
      effects_[static_cast<std::size_t>(signature - signatures_.commands.begin())];
  JsonWriter json;
  json.begin_object();
  for (Children args(command.args); args.next();) {
    const std::optional<WideInteger> number = parse_number(args.value());
    std::vector<std::string> names;
    bool is_named = false;
    for (const Argument& argument : effect.arguments) {
      if (argument.parameter.type != Parameter::Type::set ||
          argument.parameter.name != args.name() || !number)
        continue;
      WideInteger rest = *number;
      for (std::size_t at = 0; at < argument.numbers.size(); ++at) {
        if ((rest & argument.numbers[at]) != 0) names.push_back(argument.parameter.names[at]);
        rest &= ~argument.numbers[at];
      }
      is_named = rest == 0;
    }
    is_named ? json.field(args.name(), names) : json.key(args.name()).raw(args.value());
  }
  return {command.name, json.end_object().take()};
}

std::optional<Action> CommandMap::action_for(const Command& command, Reply& refused) const {
  if (has_input_ && command.name == InputCommand::kName)
    return InputCommand::action_for(command, refused);
  return signatures_.action_for(with_bits_named(command), refused);
}

WideInteger CommandMap::Argument::number_for(std::int32_t given) const {
  if (parameter.type == Parameter::Type::choice) return numbers[static_cast<std::size_t>(given)];
  if (parameter.type != Parameter::Type::set) return given;
  WideInteger number = 0;
  for (std::size_t name = 0; name < numbers.size(); ++name)
    number |= (given >> name & 1) * numbers[name];
  return number;
}

absl::Status CommandMap::write(const Action& action, Machine& machine) const {
  const Effect& effect = effects_[action.command];
  for (std::size_t slot = 0; const Argument& argument : effect.arguments) {
    const WideInteger number = argument.number_for(action.args[slot++]);
    if (!argument.destination)
      machine.remember(argument.parameter.name, static_cast<std::uint64_t>(number));
  }
  LOCKSTEP_TRY(Write::apply_all(effect.writes, machine));
  for (std::size_t slot = 0; const Argument& argument : effect.arguments) {
    const WideInteger number = argument.number_for(action.args[slot++]);
    if (argument.destination) LOCKSTEP_TRY(argument.destination->write(number, machine));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::target
