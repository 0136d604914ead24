#include "oracle/memory/condition.h"

#include <array>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "oracle/memory/bank.h"

namespace lockstep {

Scalar find_by_path(const JsonNode& path, const Condition::PathFinder& find) {
  const std::optional<Scalar> found = find ? find(path.string()) : std::nullopt;
  if (!found) {
    path.fail(cat("\"", excerpt(path.string(), 80),
                  "\" is not the JSON Pointer of a single value with a fixed place in the map"));
  }
  return found.value_or(Scalar());
}

Condition Condition::read(const JsonNode& node, const MapContext& context, const PathFinder& find) {
  static constexpr std::array<std::pair<std::string_view, Kind>, 3> kLists = {
      {{"all", Kind::all}, {"any", Kind::any}, {"none", Kind::none}}};
  Condition condition;
  for (const auto& [key, kind] : kLists) {
    const JsonNode list = node.required()[key];
    if (!list.exists()) continue;
    node.allow_only({key});
    condition.kind_ = kind;
    for (const JsonNode& part : list.items()) condition.parts_.push_back(read(part, context, find));
    if (condition.parts_.empty()) list.fail("is empty");
    return condition;
  }
  condition.kind_ = Kind::value;
  if (const JsonNode path = node["path"]; path.exists()) {
    node.allow_only({"path", "equals", "not", "in", "bit", "min", "max"});
    condition.value_ = find_by_path(path, find);
  } else {
    allow_scalar_keys(node, {"equals", "not", "in", "bit", "min", "max"});
    condition.value_ = Scalar::read(node, context);
  }
  condition.read_tests(node, context);
  condition.value_ = condition.value_.as_number();
  return condition;
}

void Condition::read_tests(const JsonNode& node, const MapContext& context) {
  const JsonNode among = node["in"];
  if (among.exists() && node["equals"].exists()) among.fail("does not go with \"equals\"");
  if (node["equals"].exists()) wanted_.push_back(read_operand(node["equals"], context));
  for (const JsonNode& item : among.items()) wanted_.push_back(read_operand(item, context));
  if (among.exists() && wanted_.empty()) among.fail("is empty");
  if (node["not"].exists()) unwanted_.push_back(read_operand(node["not"], context));
  if (node["bit"].exists()) bit_ = static_cast<int>(node["bit"].integer(0, 63));
  if (node["min"].exists()) low_ = read_number(node["min"]);
  if (node["max"].exists()) high_ = read_number(node["max"]);
  const bool needs_number = bit_ || low_ || high_;
  if (needs_number && value_.is_boolean()) node.fail("this value is true or false, not a number");
  if (wanted_.empty() && unwanted_.empty() && !needs_number) {
    node.fail("a condition needs one of equals, not, in, bit, min and max");
  }
}

Condition::Operand Condition::read_operand(const JsonNode& node, const MapContext& context) const {
  const bool is_string = node.is(JsonNode::Kind::string);
  for (const auto& [number, name] : value_.enumerators()) {
    if (is_string && name == node.string()) return {.number = number};
  }
  if (value_.is_pointer() && node.is(JsonNode::Kind::null)) return {.number = 0};
  if (value_.can_be(node.json())) return {.text = node.json()};
  if (value_.is_boolean()) node.fail("expected true or false");
  if (node.is(JsonNode::Kind::object) || (is_string && !parse_number(node.string()))) {
    // A pointer does not hold its bank.
    const Address address = Address::read(node, context);
    const std::optional<std::uint64_t> fixed = address.fixed();
    return {.address = fixed ? Address(split_bank(*fixed).offset) : address};
  }
  return {.number = read_number(node)};
}

absl::StatusOr<bool> Condition::holds(Memory& memory, const RecordPlace& record) const {
  if (kind_ == Kind::value) return value_passes(memory, record);
  for (const Condition& part : parts_) {
    LOCKSTEP_ASSIGN(const bool part_holds, part.holds(memory, record));
    if (part_holds != (kind_ == Kind::all)) return kind_ == Kind::any;
  }
  return kind_ != Kind::any;
}

absl::StatusOr<bool> Condition::value_passes(Memory& memory, const RecordPlace& record) const {
  LOCKSTEP_ASSIGN(const Reading reading, value_.get(memory, record));
  if ((bit_ || low_ || high_) && !reading.text.empty()) return false;
  if (bit_ && ((reading.number >> *bit_) & 1) == 0) return false;
  if ((low_ && reading.number < *low_) || (high_ && reading.number > *high_)) return false;
  LOCKSTEP_ASSIGN(const bool is_unwanted, is_among(reading, unwanted_, memory, record));
  if (is_unwanted || wanted_.empty()) return !is_unwanted;
  return is_among(reading, wanted_, memory, record);
}

absl::StatusOr<bool> Condition::is_among(const Reading& reading,
                                         const std::vector<Operand>& operands, Memory& memory,
                                         const RecordPlace& record) {
  for (const Operand& operand : operands) {
    Reading other{operand.number, operand.text};
    if (operand.address) {
      LOCKSTEP_ASSIGN(const auto address, operand.address->resolve(memory, record));
      // An expression is 64 bits with no sign of its own.
      other.number = reading.number < 0
                         ? WideInteger{static_cast<std::int64_t>(address.value_or(0))}
                         : WideInteger{address.value_or(0)};
    }
    if (other == reading) return true;
  }
  return false;
}

}  // namespace lockstep
