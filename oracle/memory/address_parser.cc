#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "base/text/text_lines.h"
#include "oracle/memory/address.h"
#include "oracle/memory/c_type.h"
#include "oracle/memory/symbol_table.h"

namespace lockstep {
namespace {

constexpr std::size_t kMaxAddressTerms = 64;

bool is_word_character(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '.' || c == '$' ||
         c == '!';
}

// Either half of BANK:OFFSET, which is hex however it is marked.
std::optional<std::uint64_t> hex_half(std::string_view text) {
  const std::optional<std::uint64_t> plain = parse_integer<std::uint64_t>(text, 16);
  return plain ? plain : parse_address(text);
}

// "$C000" and "FFh" are numbers, while "$a0" may be a register and "each" is a name.
bool is_surely_hex(std::string_view name) {
  const std::string_view digits =
      name.starts_with('$') ? name.substr(1) : name.substr(0, name.size() - 1);
  const bool has_digit = digits.find_first_of("0123456789") < digits.size();
  return digits.find_first_of("abcdef") == std::string_view::npos ||
         absl::ascii_isdigit(digits[0]) || (has_digit && digits.size() > 3);
}

class AddressParser {
 public:
  AddressParser(const JsonNode& node, const MapContext& context)
      : node_(node), context_(context), text_(node.string()), rest_(text_) {}

  Address parse() {
    Address address = expression(0);
    skip_spaces();
    if (!rest_.empty()) fail("expected an operator such as +, - or *");
    return failed_ ? Address() : address;
  }

 private:
  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  bool take(std::string_view wanted) {
    skip_spaces();
    if (failed_ || !rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }

  Address fail(std::string_view message) {
    node_.fail(cat(message, " at character ", text_.size() - rest_.size() + 1, " of \"",
                   excerpt(text_, 80), "\""));
    failed_ = true;
    return {};
  }

  Address expression(int precedence) {
    if (precedence == Address::kPrecedences) return banked_term();
    Address left = expression(precedence + 1);
    while (true) {
      const auto operators = Address::binary_operators();
      const auto found = std::ranges::find_if(operators, [&](const auto& candidate) {
        return candidate.precedence == precedence && take(candidate.spelling);
      });
      if (found == operators.end()) return left;
      left = left.with(found->operation, expression(precedence + 1));
    }
  }

  Address enclosed(std::string_view closing) {
    Address inner = expression(0);
    return take(closing) ? inner : fail(cat("expected ", closing));
  }

  Address term() {
    if (++terms_ > kMaxAddressTerms) return fail("too long an address");
    if (take("[")) return enclosed("]").pointer_at(context_.pointer);
    if (take("(")) return enclosed(")");
    if (take("-")) return Address().with(Address::Operation::subtract, term());
    const bool is_record = take("@");
    if (!is_record && !take("#")) return word();
    if (!context_.in_record) fail("@ and # have a meaning only within a record, array or list");
    return is_record ? Address::in_record(0) : Address::of_index();
  }

  // Quotes let a module's name hold any character, as in 'libstdc++.so.6'!name.
  std::size_t word_size() const {
    const std::size_t quoted = rest_.starts_with('\'') ? rest_.find('\'', 1) + 1 : 0;
    auto end = std::find_if_not(rest_.begin() + quoted, rest_.end(), is_word_character);
    while (std::string_view(end, rest_.end()).starts_with("::")) {
      end = std::find_if_not(end + 2, rest_.end(), is_word_character);
    }
    return static_cast<std::size_t>(end - rest_.begin());
  }

  Address word() {
    const std::size_t size = word_size();
    std::string name(rest_.substr(0, size));
    std::erase(name, '\'');
    if (name.empty()) return fail("expected a number, a symbol or [");
    if (rest_.substr(size).starts_with('[')) return typed_load(name);
    const absl::StatusOr<Address> address = named(name);
    if (!address.ok()) return fail(message_of(address.status()));
    rest_.remove_prefix(size);
    return *address;
  }

  Address banked_term() {
    skip_spaces();
    const std::string_view start = rest_;
    Address bank = rest_.substr(word_size()).starts_with(':') ? half_term() : term();
    const std::string_view spelling = start.substr(0, start.size() - rest_.size());
    if (failed_ || !rest_.starts_with(':')) return bank;
    rest_.remove_prefix(1);
    // Only where banks lie in a row can the offset be worked out, as for a far pointer.
    if (context_.bank_shift.value_or(0) == 0 && !hex_half(rest_.substr(0, word_size()))) {
      return fail("expected hex digits after the colon");
    }
    const Address offset = half_term();
    const auto own = context_.segment_start ? context_.segment_start(spelling) : std::nullopt;
    const std::uint64_t fixed = own ? 0 : offset.fixed().value_or(0);
    const absl::StatusOr<Address> address = own ? *own : context_.in_bank(bank, fixed);
    if (!address.ok()) return fail(message_of(address.status()));
    return address->with(Address::Operation::add, offset.plus(0 - fixed));
  }

  Address half_term() {
    const std::optional<std::uint64_t> number = hex_half(rest_.substr(0, word_size()));
    if (!number) return term();
    rest_.remove_prefix(word_size());
    return Address(*number);
  }

  // A debugger pads its hex with zeros, and nobody pads a decimal number.
  absl::StatusOr<Address> plain_number(const std::string& text, std::uint64_t number) const {
    if (!text.starts_with('0') || number < 10 || text.find_first_of("xX") == 1)
      return Address(number);
    const std::string problem = cat(excerpt(text, 40), " has a leading zero; write 0x",
                                    excerpt(text, 40), " for hex, or ", number, " for decimal");
    if (context_.refuses_leading_zero) return bad_input(problem);
    context_.warn({Caveat::Kind::assumed, cat(node_.place(), ": read as decimal: ", problem)});
    return Address(number);
  }

  absl::StatusOr<Address> named(const std::string& name) const {
    if (const auto number = parse_number(name))
      return plain_number(name, static_cast<std::uint64_t>(*number));
    const auto known = context_.constants.find(name);
    if (known != context_.constants.end()) return Address(known->second);
    if (auto listed = context_.files ? context_.files->find(name, context_) : std::nullopt)
      return *listed;
    const std::optional<std::uint64_t> hex = parse_address(name);
    // A stub's registers are not known yet, so any "$" name passes for one.
    if (hex && name.starts_with('$') && is_surely_hex(name)) return Address(*hex);
    absl::StatusOr<Address> address =
        context_.symbol ? context_.symbol(name)
                        : bad_input(cat("'", excerpt(name, 80),
                                        "' is neither a number (123, 0x7B) nor a known symbol"));
    if (address.ok()) return address;
    if (hex && (name.starts_with('$') || is_surely_hex(name))) return Address(*hex);
    return bad_input(cat(message_of(address.status()), hint_for(name)));
  }

  [[nodiscard]] std::string hint_for(const std::string& name) const {
    if (parse_integer<std::uint64_t>(name, 16))
      return cat("; for hex, write 0x", excerpt(name, 40));
    const std::string hint = context_.files ? suggestion(name, context_.files->names()) : "";
    return hint.ends_with('?') ? hint : "";
  }

  Address typed_load(const std::string& name) {
    std::optional<NumberType> type = NumberType::parse("<" + name);
    if (!type || type->format == NumberType::Format::floating) {
      return fail("expected a format and a width before [, as in u1[X] or i4[X]");
    }
    type->order = context_.pointer.order;
    rest_.remove_prefix(name.size() + 1);
    return enclosed("]").number_at(*type);
  }

  const JsonNode& node_;
  const MapContext& context_;
  std::string text_;
  std::string_view rest_;
  std::size_t terms_ = 0;
  bool failed_ = false;
};

}  // namespace

Address Address::read(const JsonNode& node, const MapContext& context) {
  if (node.is(JsonNode::Kind::string)) return AddressParser(node, context).parse();
  if (!node.is(JsonNode::Kind::object)) return Address(node.unsigned_integer());
  node.allow_only({"c"});
  const std::optional<CValue> value = read_c(node["c"], context);
  return value ? value->value(context.pointer) : Address();
}

}  // namespace lockstep
