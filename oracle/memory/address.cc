#include "oracle/memory/address.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "base/text/text_lines.h"
#include "oracle/memory/bank.h"

namespace lockstep {
namespace {

using Operation = Address::Operation;

constexpr Address::BinaryOperator kBinaryOperators[] = {
    {"|", Operation::bit_or, 0},       {"^", Operation::bit_xor, 1},
    {"&", Operation::bit_and, 2},      {"<<", Operation::shift_left, 3},
    {">>", Operation::shift_right, 3}, {"+", Operation::add, 4},
    {"-", Operation::subtract, 4},     {"*", Operation::times, 5},
    {"/", Operation::divide, 5},       {"%", Operation::remainder, 5},
};

// Nothing for a division by zero.
std::optional<std::uint64_t> apply_operation(Operation operation, std::uint64_t left,
                                             std::uint64_t right) {
  const WideInteger signed_left = static_cast<std::int64_t>(left);
  const WideInteger signed_right = static_cast<std::int64_t>(right);
  switch (operation) {
    case Operation::add:
      return left + right;
    case Operation::subtract:
      return left - right;
    case Operation::times:
      return left * right;
    case Operation::bit_and:
      return left & right;
    case Operation::bit_or:
      return left | right;
    case Operation::bit_xor:
      return left ^ right;
    case Operation::shift_left:
      return right < 64 ? left << right : 0;
    case Operation::shift_right:
      return static_cast<std::uint64_t>(signed_left >> std::min<std::uint64_t>(right, 63));
    default:
      if (right == 0) return std::nullopt;
      return static_cast<std::uint64_t>(
          operation == Operation::divide ? signed_left / signed_right : signed_left % signed_right);
  }
}

}  // namespace

std::span<const Address::BinaryOperator> Address::binary_operators() { return kBinaryOperators; }

Address Address::in_record(std::uint64_t offset) {
  return Address(Step{Operation::record, offset});
}

absl::StatusOr<std::optional<std::uint64_t>> Address::evaluate(Memory& memory,
                                                               const RecordPlace& record) const {
  std::array<std::uint64_t, 32> small_stack;
  std::vector<std::uint64_t> large_stack(steps_.size() > small_stack.size() ? steps_.size() : 0);
  std::uint64_t* top = large_stack.empty() ? small_stack.data() : large_stack.data();
  for (const Step& step : steps_) {
    std::optional<std::uint64_t> result = 0;
    if (step.operation >= Operation::add) {
      top -= 2;
      result = apply_operation(step.operation, top[0], top[1]);
      if (!result) return runtime_failure("division by zero");
    } else if (step.operation >= Operation::load_pointer) {
      std::array<std::uint8_t, NumberType::kMaxWidth> bytes{};
      LOCKSTEP_TRY(memory.read(*--top, std::span(bytes).first(step.type.width)));
      result = static_cast<std::uint64_t>(step.type.decode(bytes));
      if (result == 0 && step.operation == Operation::load_pointer) return std::nullopt;
    } else if (step.operation == Operation::in_module) {
      LOCKSTEP_ASSIGN(result, memory.module_base(step.module));
    } else if (step.operation == Operation::variable) {
      LOCKSTEP_ASSIGN(result, memory.variable(step.name));
    } else if (step.operation != Operation::number) {
      result = step.operation == Operation::record ? record.address : record.index;
    }
    if (!result) return std::nullopt;
    *top++ = *result + step.operand;
  }
  return top[-1];
}

std::optional<std::uint64_t> Address::fixed() const {
  if (steps_.size() != 1 || steps_[0].operation != Operation::number) return std::nullopt;
  return steps_[0].operand;
}

std::optional<std::uint64_t> Address::offset_in_record() const {
  if (steps_.size() != 1 || steps_[0].operation != Operation::record) return std::nullopt;
  return steps_[0].operand;
}

Address Address::plus(std::uint64_t offset) const {
  Address sum = *this;
  sum.steps_.back().operand += offset;
  return sum;
}

Address Address::with(Operation operation, const Address& right) const {
  if (const std::optional<std::uint64_t> number = right.fixed()) {
    if (operation == Operation::add) return plus(*number);
    if (operation == Operation::subtract) return plus(0 - *number);
    const auto folded = fixed() ? apply_operation(operation, *fixed(), *number) : std::nullopt;
    if (folded) return Address(*folded);
  }
  Address result = *this;
  result.steps_.insert(result.steps_.end(), right.steps_.begin(), right.steps_.end());
  result.steps_.push_back({operation});
  return result;
}

Address Address::pointer_at(const NumberType& type) const {
  Address stored = number_at(type);
  stored.steps_.back().operation = Operation::load_pointer;
  return stored;
}

Address Address::number_at(const NumberType& type) const {
  Address stored = *this;
  stored.steps_.push_back({.operation = Operation::load_number, .type = type});
  return stored;
}

Address Address::within(const Address& record, std::optional<std::uint64_t> index) const {
  Address whole;
  whole.steps_.clear();
  for (const Step& step : steps_) {
    if (step.operation == Operation::record) {
      whole.steps_.insert(whole.steps_.end(), record.steps_.begin(), record.steps_.end());
      whole.steps_.back().operand += step.operand;
    } else {
      const bool is_known = step.operation == Operation::index && index;
      whole.steps_.push_back(is_known ? Step{Operation::number, *index + step.operand} : step);
    }
  }
  return whole;
}

std::optional<WideInteger> parse_number(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  text.remove_prefix(is_hex ? 2 : 0);
  std::uint64_t size = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, size, is_hex ? 16 : 10);
  if (error != std::errc() || end != last) return std::nullopt;
  if (is_negative && size > std::uint64_t{1} << 63) return std::nullopt;
  return is_negative ? -WideInteger{size} : WideInteger{size};
}

std::optional<std::uint64_t> parse_address(std::string_view text) {
  if (text.find(':') < text.size()) {
    const auto bank = parse_integer<std::uint16_t>(take_until(text, ':'), 16);
    const auto offset = parse_integer<std::uint32_t>(text, 16);
    return bank && offset ? std::optional(in_bank(*bank, *offset)) : std::nullopt;
  }
  if (text.starts_with('$')) return parse_integer<std::uint64_t>(text.substr(1), 16);
  if (text.ends_with('h') || text.ends_with('H')) {
    return parse_integer<std::uint64_t>(text.substr(0, text.size() - 1), 16);
  }
  const std::optional<WideInteger> number = parse_number(text);
  return number ? std::optional(static_cast<std::uint64_t>(*number)) : std::nullopt;
}

WideInteger read_number(const JsonNode& node) {
  const auto number = parse_number(node.is(JsonNode::Kind::string) ? node.string() : node.json());
  if (number) return *number;
  node.fail(cat("expected a 64-bit integer such as 123 or \"0x7B\", found ",
                node.exists() ? excerpt(node.json(), 60) : "nothing"));
  return 0;
}

NumberType read_type(const JsonNode& node, const MapContext& context) {
  const std::string spelling = node.string();
  if (spelling == "pointer") return context.pointer;
  if (const auto type = NumberType::parse(spelling)) return *type;
  node.fail(cat("unknown type \"", excerpt(spelling, 40),
                "\": expected a byte order (| < > =), a format (u i d n f) and a width, as in "
                "\"|u1\" or \"<i2\""));
  return {};
}

std::string address_text(std::uint64_t address) {
  const auto [bank, offset] = split_bank(address);
  const std::string digits = absl::AsciiStrToUpper(cat(absl::Hex(offset, absl::kZeroPad4)));
  return cat(bank ? absl::AsciiStrToUpper(cat(absl::Hex(*bank, absl::kZeroPad2), ":")) : "0x",
             digits);
}

}  // namespace lockstep
