#include "oracle/target/writes.h"

#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "oracle/memory/c_type.h"

namespace lockstep::target {

Expression Expression::read(const JsonNode& node, const MapContext& context) {
  const bool is_string = node.is(JsonNode::Kind::string);
  if (node.is(JsonNode::Kind::boolean)) return Expression(node.boolean() ? 1 : 0);
  if (is_string ? parse_number(node.string()).has_value() : !node.is(JsonNode::Kind::object)) {
    return Expression(read_number(node));
  }
  Expression expression(0);
  expression.address_ = is_string && node.string() == "seed" ? Address::of_variable("seed")
                                                             : Address::read(node, context);
  expression.place_ = node.place();
  return expression;
}

absl::StatusOr<WideInteger> Expression::evaluate(Memory& memory) const {
  if (!address_) return literal_;
  const absl::StatusOr<std::optional<std::uint64_t>> value = address_->resolve(memory);
  if (!value.ok()) return at_place(place_, value.status());
  if (*value) return static_cast<std::int64_t>(**value);
  return runtime_failure(cat(
      place_, ": a pointer on the way is null, or a name is not set yet; guard this with \"if\""));
}

Destination Destination::read(const JsonNode& node, const MapContext& context) {
  Destination destination;
  destination.place_ = node.place();
  if (!node["register"].exists()) {
    destination.scalar_ = Scalar::read(node, context);
    if (!destination.scalar_.is_in_memory())
      node.fail("this is computed, so it cannot be written to");
    return destination;
  }
  for (const char* key : {"address", "c", "mask", "shift", "add", "as", "scale"}) {
    if (node[key].exists()) node[key].fail("a register takes only a type");
  }
  destination.register_ = node["register"].string();
  if (destination.register_.empty()) node["register"].fail("expected a register's name");
  const absl::Status known = context.symbol("$" + destination.register_).status();
  if (!known.ok()) node["register"].fail(message_of(known));
  destination.scalar_ =
      Scalar(Address(), node["type"].exists() ? read_type(node["type"], context) : context.pointer);
  return destination;
}

absl::Status Destination::write(WideInteger number, Machine& machine) const {
  if (register_.empty()) return scalar_.set(machine, number);
  return at_place(place_, machine.write_register(register_, scalar_.type(), number));
}

void Write::read_bytes(const JsonNode& node, const MapContext& context) {
  node.allow_only({"if", "address", "c", "bytes", "hex", "text"});
  if (node["bytes"].exists() + node["hex"].exists() + node["text"].exists() > 1) {
    node.fail(R"(give only one of "bytes", "hex" and "text")");
  }
  if (node["c"].exists()) {
    const std::optional<CValue> array = read_c(node["c"], context);
    bytes_at_ = array ? array->value(context.pointer) : Address();
  } else {
    bytes_at_ = read_location(node, context);
  }
  for (const JsonNode& item : node["bytes"].items())
    numbers_.push_back(Expression::read(item, context));
  std::string hex = node["hex"].string_or("");
  std::erase(hex, ' ');
  const std::optional<std::string> bytes = from_hex(hex);
  if (!bytes) node["hex"].fail("expected pairs of hex digits");
  for (const char byte : bytes.value_or("") + node["text"].string_or(""))
    numbers_.emplace_back(byte);
}

std::vector<Write> Write::read_list(const JsonNode& node, const ValueMap& map) {
  std::vector<Write> writes;
  for (const JsonNode& item : node.items()) {
    Write& write = writes.emplace_back();
    write.place_ = item.place();
    if (item["if"].exists()) write.condition_ = map.read_condition(item["if"]);
    if (item["bytes"].exists() || item["hex"].exists() || item["text"].exists()) {
      write.read_bytes(item, map.context());
      continue;
    }
    item.allow_only(
        {"if", "address", "c", "register", "type", "mask", "shift", "add", "as", "scale", "value"});
    write.destination_ = Destination::read(item, map.context());
    const JsonNode value = item["value"];
    for (const auto& [number, name] : write.destination_.scalar().enumerators()) {
      if (value.is(JsonNode::Kind::string) && value.string() == name)
        write.numbers_ = {Expression(number)};
    }
    if (write.numbers_.empty()) write.numbers_.push_back(Expression::read(value, map.context()));
  }
  return writes;
}

absl::Status Write::write_bytes(Machine& machine) const {
  std::vector<std::uint8_t> bytes;
  for (const Expression& expression : numbers_) {
    LOCKSTEP_ASSIGN(const WideInteger number, expression.evaluate(machine));
    bytes.push_back(static_cast<std::uint8_t>(number));
  }
  const absl::StatusOr<std::optional<std::uint64_t>> address = bytes_at_->resolve(machine);
  if (!address.ok()) return at_place(place_, address.status());
  return at_place(place_, *address ? machine.write(**address, bytes)
                                   : runtime_failure("a pointer on the way is null"));
}

absl::Status Write::apply_all(const std::vector<Write>& writes, Machine& machine) {
  for (const Write& write : writes) {
    LOCKSTEP_ASSIGN(const bool applies, write.condition_ ? write.condition_->holds(machine) : true);
    if (!applies) continue;
    if (write.bytes_at_) {
      LOCKSTEP_TRY(write.write_bytes(machine));
    } else {
      LOCKSTEP_ASSIGN(const WideInteger number, write.numbers_[0].evaluate(machine));
      LOCKSTEP_TRY(write.destination_.write(number, machine));
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep::target
