#include "oracle/memory/address.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::size_t kMaxAddressSteps = 64;

bool is_word_character(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '.' || c == '$';
}

}  // namespace

class AddressParser {
 public:
  AddressParser(const JsonNode& node, const MapContext& context)
      : node_(node), context_(context), text_(node.string()), rest_(text_) {}

  Address parse() {
    Address address;
    sum();
    if (!take('\0')) fail("expected +, - or *");
    if (!failed_) address.steps_ = steps_;
    address.pointer_ = context_.pointer;
    return address;
  }

 private:
  using Operation = Address::Operation;

  // '\0' stands for the end.
  bool take(char wanted) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (wanted == '\0') return rest_.empty();
    if (failed_ || !rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void fail(std::string_view message) {
    node_.fail(cat(message, " at character ", text_.size() - rest_.size() + 1, " of \"",
                   excerpt(text_, 80), "\""));
    failed_ = true;
  }

  void emit(Operation operation, std::uint64_t operand = 0) {
    steps_.push_back({operation, operand});
    if (steps_.size() > kMaxAddressSteps) fail("too long an address");
  }

  void sum() {
    product();
    for (bool adds = false; (adds = take('+')) || take('-');) {
      product();
      emit(adds ? Operation::add : Operation::subtract);
    }
  }

  void product() {
    factor();
    while (take('*')) {
      factor();
      emit(Operation::times);
    }
  }

  void factor() {
    if (take('[')) {
      if (++pointers_ > kMaxAddressSteps) return fail("too long an address");
      sum();
      if (!take(']')) fail("expected ]");
      return emit(Operation::load);
    }
    const bool is_record = take('@');
    if (!is_record && !take('#')) return word();
    if (!context_.in_record) fail("@ and # have a meaning only within a record, array or list");
    emit(is_record ? Operation::record : Operation::index);
  }

  void word() {
    const std::string name(rest_.begin(),
                           std::find_if_not(rest_.begin(), rest_.end(), is_word_character));
    if (name.empty()) return fail("expected a number, a symbol or [");
    if (const auto number = parse_number(name)) {
      emit(Operation::number, static_cast<std::uint64_t>(*number));
    } else if (const auto known = context_.constants.find(name);
               known != context_.constants.end()) {
      emit(Operation::number, known->second);
    } else if (const auto symbol = context_.symbol ? context_.symbol(name) : std::nullopt) {
      emit(Operation::symbol, *symbol);
    } else {
      fail(cat("'", excerpt(name, 80), "' is neither a number (123, 0x7B) nor a known symbol"));
    }
    rest_.remove_prefix(name.size());
  }

  const JsonNode& node_;
  const MapContext& context_;
  std::string text_;
  std::string_view rest_;
  std::vector<Address::Step> steps_;
  std::size_t pointers_ = 0;
  bool failed_ = false;
};

void MapContext::read(const JsonNode& profile) {
  if (const JsonNode type = profile["pointer"]; type.exists()) pointer = read_type(type, *this);
  for (const JsonNode& member : profile["symbols"].members()) {
    constants[member.key()] = static_cast<std::uint64_t>(read_number(member));
  }
}

Address Address::read(const JsonNode& node, const MapContext& context) {
  if (node.is(JsonNode::Kind::string)) return AddressParser(node, context).parse();
  return Address(node.unsigned_integer());
}

Address Address::in_record(std::uint64_t offset) {
  Address record;
  record.steps_ = {{Operation::record}};
  return record.plus(offset);
}

absl::StatusOr<std::optional<std::uint64_t>> Address::resolve(Memory& memory,
                                                              const RecordPlace& record) const {
  if (const auto address = fixed()) return address;
  // An address within a record within a record is longer than any that a profile can spell.
  std::array<std::uint64_t, kMaxAddressSteps> small_stack;
  std::vector<std::uint64_t> large_stack(steps_.size() > kMaxAddressSteps ? steps_.size() : 0);
  std::uint64_t* top = large_stack.empty() ? small_stack.data() : large_stack.data();
  for (const auto& [operation, operand] : steps_) {
    if (operation == Operation::load) {
      std::array<std::uint8_t, NumberType::kMaxWidth> bytes{};
      LOCKSTEP_TRY(memory.read(top[-1], std::span(bytes).first(pointer_.width)));
      top[-1] = static_cast<std::uint64_t>(pointer_.decode(bytes));
      if (top[-1] == 0) return std::nullopt;
    } else if (operation >= Operation::add) {
      const std::uint64_t right = *--top;
      top[-1] = operation == Operation::add        ? top[-1] + right
                : operation == Operation::subtract ? top[-1] - right
                                                   : top[-1] * right;
    } else {
      *top++ = operation == Operation::number   ? operand
               : operation == Operation::symbol ? operand + memory.symbol_base()
               : operation == Operation::record ? record.address
                                                : record.index;
    }
  }
  return top[-1];
}

std::optional<std::uint64_t> Address::fixed() const {
  if (steps_.size() != 1 || steps_[0].operation != Operation::number) return std::nullopt;
  return steps_[0].operand;
}

Address Address::plus(std::uint64_t offset) const {
  if (const auto address = fixed()) return Address(*address + offset);
  Address sum = *this;
  sum.steps_.push_back({Operation::number, offset});
  sum.steps_.push_back({Operation::add});
  return sum;
}

Address Address::within(const Address& record, std::optional<std::uint64_t> index) const {
  Address whole = *this;
  whole.steps_.clear();
  for (const Step& step : steps_) {
    if (step.operation == Operation::record) {
      whole.steps_.insert(whole.steps_.end(), record.steps_.begin(), record.steps_.end());
    } else {
      const bool is_known = step.operation == Operation::index && index;
      whole.steps_.push_back(is_known ? Step{Operation::number, *index} : step);
    }
  }
  const auto loads = [](const Step& step) { return step.operation == Operation::load; };
  if (std::none_of(steps_.begin(), steps_.end(), loads)) whole.pointer_ = record.pointer_;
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
  return cat("0x", absl::AsciiStrToUpper(cat(absl::Hex(address, absl::kZeroPad4))));
}

}  // namespace lockstep
