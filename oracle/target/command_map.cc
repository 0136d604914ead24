#include "oracle/target/command_map.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_document.h"

namespace lockstep::gdb {
namespace {

constexpr std::int64_t kMaxListedCommands = 4096;
constexpr std::size_t kMaxSetNames = 31;
constexpr std::int32_t kMaxHeldTicks = 1'000'000;

// The widest range that the type can store and an argument can carry.
std::pair<std::int64_t, std::int64_t> range_of(const NumberType& type) {
  const std::int64_t values = std::int64_t{1} << (8 * std::min<int>(type.width, 4));
  if (type.format == NumberType::Format::signed_binary) return {-values / 2, values / 2 - 1};
  return {0, std::min<std::int64_t>(values - 1, INT32_MAX)};
}

void read_range(const JsonNode& node, const NumberType& type, Parameter& parameter) {
  const auto [lowest, highest] = range_of(type);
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

std::vector<int> read_bits(const JsonNode& node, const NumberType& type, Parameter& parameter) {
  std::vector<int> bits;
  for (const JsonNode& bit : node.members()) {
    if (bits.size() == kMaxSetNames) {
      bit.fail(cat("a set has at most ", kMaxSetNames, " names"));
      break;
    }
    parameter.names.push_back(bit.key());
    bits.push_back(static_cast<int>(bit.integer(0, 8 * type.width - 1)));
  }
  if (bits.empty()) node.fail("expected at least one name");
  parameter.type = Parameter::Type::set;
  parameter.fallback = 0;
  return bits;
}

}  // namespace

Destination Destination::read(const JsonNode& node, const MapContext& context) {
  Destination destination;
  destination.place_ = node.place();
  if (!node["register"].exists()) {
    destination.scalar_ = Scalar::read(node, context);
    return destination;
  }
  for (const char* key : {"address", "mask", "shift", "add", "as", "scale"}) {
    if (node[key].exists()) node[key].fail("a register takes only a type");
  }
  destination.register_ = node["register"].string();
  if (destination.register_.empty()) node["register"].fail("expected a register's name");
  destination.scalar_ = Scalar(Address(), read_type(node["type"], context));
  return destination;
}

absl::Status Destination::write(WideInteger number, Memory& memory, Registers& registers) const {
  if (register_.empty()) return scalar_.set(memory, number);
  return at_place(place_, registers.write(register_, type(), number));
}

std::vector<FixedWrite> FixedWrite::read_list(const JsonNode& node, const MapContext& context) {
  std::vector<FixedWrite> writes;
  for (const JsonNode& item : node.items()) {
    item.allow_only(
        {"address", "register", "type", "mask", "shift", "add", "as", "scale", "value"});
    FixedWrite& write = writes.emplace_back(FixedWrite{Destination::read(item, context), {}});
    if (item["value"].json() != R"("seed")") write.value = read_number(item["value"]);
  }
  return writes;
}

absl::Status FixedWrite::write(std::uint64_t seed, Memory& memory, Registers& registers) const {
  return destination.write(value.value_or(seed), memory, registers);
}

CommandMap::Argument CommandMap::read_argument(const JsonNode& node, const MapContext& context,
                                               Parameter& parameter) {
  Argument argument{Destination::read(node, context), {}, {}};
  std::int64_t low = 0;
  std::int64_t high = 0;
  if (node["bits"].exists()) {
    node.allow_only({"address", "register", "type", "mask", "shift", "bits"});
    argument.bits = read_bits(node["bits"], argument.destination.type(), parameter);
    high = (std::int64_t{1} << argument.bits.size()) - 1;
  } else {
    node.allow_only({"address", "register", "type", "mask", "shift", "add", "as", "scale", "min",
                     "max", "default", "sample"});
    read_range(node, argument.destination.type(), parameter);
    low = parameter.low;
    high = parameter.high;
  }
  for (const JsonNode& item : node["sample"].items()) {
    argument.offered.push_back(static_cast<std::int32_t>(item.integer(low, high)));
    is_sampled_ = true;
  }
  if (argument.offered.empty() && high - low < kMaxListedCommands) {
    for (; low <= high; ++low) argument.offered.push_back(static_cast<std::int32_t>(low));
  }
  return argument;
}

void CommandMap::read_command(const JsonNode& node, const MapContext& context) {
  node.allow_only({"args", "write"});
  Effect effect{.writes = FixedWrite::read_list(node["write"], context)};
  Signature signature{.name = node.key()};
  for (const JsonNode& member : node["args"].members()) {
    if (member.key() == "ticks") member.fail("every command has \"ticks\" already");
    if (effect.arguments.size() == LOCKSTEP_MAX_ARGUMENTS) {
      return member.fail(cat("a command has at most ", LOCKSTEP_MAX_ARGUMENTS, " arguments"));
    }
    Parameter parameter{.name = member.key(), .slot = effect.arguments.size()};
    effect.arguments.push_back(read_argument(member, context, parameter));
    signature.parameters.push_back(std::move(parameter));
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

CommandMap CommandMap::read(const JsonNode& node, const MapContext& context) {
  CommandMap map;
  std::vector<std::string> names;
  for (const JsonNode& command : node.required().members()) {
    map.read_command(command, context);
    names.push_back(command.key());
  }
  if (names.empty()) node.fail("expected at least one command");
  map.names_ = name_set_json(std::move(names));
  map.list_commands();
  return map;
}

absl::Status CommandMap::write(const Action& action, std::uint64_t seed, Memory& memory,
                               Registers& registers) const {
  const Effect& effect = effects_[action.command];
  for (const FixedWrite& fixed : effect.writes) LOCKSTEP_TRY(fixed.write(seed, memory, registers));
  for (std::size_t slot = 0; slot < effect.arguments.size(); ++slot) {
    const Argument& argument = effect.arguments[slot];
    WideInteger number = argument.bits.empty() ? action.args[slot] : 0;
    for (std::size_t name = 0; name < argument.bits.size(); ++name) {
      number |= WideInteger{action.args[slot] >> name & 1} << argument.bits[name];
    }
    LOCKSTEP_TRY(argument.destination.write(number, memory, registers));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::gdb
