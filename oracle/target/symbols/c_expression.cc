#include "oracle/target/symbols/c_expression.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/text.h"

namespace lockstep::target {
namespace {

using Kind = CType::Kind;
using Operation = Address::Operation;
using Parsed = absl::StatusOr<CValue>;

constexpr int kMaxCTerms = 200;

bool is_name_character(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '$';
}

bool has_elements(const CType& type) {
  return type.kind == Kind::pointer || type.kind == Kind::array;
}

class CParser {
 public:
  CParser(std::string_view text, Symbols& symbols, const MapContext& context)
      : text_(text), rest_(text), symbols_(symbols), context_(context) {}

  Parsed parse() {
    LOCKSTEP_ASSIGN(CValue value, expression(0));
    skip_spaces();
    if (!rest_.empty()) return fail("expected an operator or the end");
    return value;
  }

 private:
  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  bool take(std::string_view wanted) {
    skip_spaces();
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }

  std::string peek_word() {
    skip_spaces();
    return {rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_name_character)};
  }

  std::string take_word() {
    std::string word = peek_word();
    rest_.remove_prefix(word.size());
    return word;
  }

  std::string take_scoped_name() {
    std::string name = take_word();
    while (!name.empty() && take("::")) name += "::" + take_word();
    return name;
  }

  absl::Status fail(std::string_view message) const {
    return bad_input(cat("at character ", text_.size() - rest_.size() + 1, " of \"",
                         excerpt(text_, 80), "\": ", message));
  }

  absl::Status expect(std::string_view wanted) {
    return take(wanted) ? absl::OkStatus() : fail(cat("expected ", wanted));
  }

  CValue number(Address value) {
    return {&symbols_.plain_type(Kind::integer, 8, true), std::move(value)};
  }

  absl::StatusOr<Address> operand(const CValue& value) const {
    if (value.type->kind == Kind::floating)
      return fail("a float cannot be computed with; use \"scale\"");
    if (value.type->kind == Kind::record)
      return fail(cat("expected a number, found a '", value.type->name, "'"));
    return value.value(context_.pointer);
  }

  Parsed expression(int precedence) {
    if (precedence == Address::kPrecedences) return unary();
    LOCKSTEP_ASSIGN(CValue left, expression(precedence + 1));
    while (true) {
      const auto operators = Address::binary_operators();
      const auto found = std::ranges::find_if(operators, [&](const auto& candidate) {
        return candidate.precedence == precedence && take(candidate.spelling);
      });
      if (found == operators.end()) return left;
      LOCKSTEP_ASSIGN(const CValue right, expression(precedence + 1));
      LOCKSTEP_ASSIGN(left, binary(found->operation, left, right));
    }
  }

  Parsed binary(Operation operation, const CValue& left, const CValue& right) {
    const bool is_sum = operation == Operation::add || operation == Operation::subtract;
    if (operation == Operation::add && has_elements(*right.type) && !has_elements(*left.type)) {
      return binary(operation, right, left);
    }
    LOCKSTEP_ASSIGN(const Address first, operand(left));
    LOCKSTEP_ASSIGN(const Address second, operand(right));
    if (!is_sum || !has_elements(*left.type)) return number(first.with(operation, second));
    const CType& element = left.type->element();
    const Address size(std::max<std::uint64_t>(element.size, 1));
    if (has_elements(*right.type))
      return number(first.with(operation, second).with(Operation::divide, size));
    return CValue{&symbols_.pointer_to(element),
                  first.with(operation, second.with(Operation::times, size))};
  }

  Parsed dereferenced(const CValue& value) const {
    if (!has_elements(*value.type))
      return fail(cat("expected a pointer or an array, found a '", value.type->name, "'"));
    return CValue{&value.type->element(), value.value(context_.pointer), true};
  }

  Parsed unary() {
    if (++terms_ > kMaxCTerms) return fail("too long an expression");
    if (take("*")) {
      LOCKSTEP_ASSIGN(const CValue value, unary());
      return dereferenced(value);
    }
    if (take("&")) {
      LOCKSTEP_ASSIGN(const CValue value, unary());
      if (!value.in_memory || value.bits != 0) return fail("this has no address");
      return CValue{&symbols_.pointer_to(*value.type), value.address};
    }
    if (const bool negates = take("-"); negates || take("~")) {
      LOCKSTEP_ASSIGN(const CValue value, unary());
      return binary(Operation::subtract, number(Address(negates ? 0 : UINT64_MAX)), value);
    }
    if (peek_word() == "sizeof") {
      take_word();
      LOCKSTEP_ASSIGN(const CType* type, parenthesised_type());
      if (type != nullptr) return number(Address(type->size));
      LOCKSTEP_ASSIGN(const CValue value, unary());
      return number(Address(value.type->size));
    }
    LOCKSTEP_ASSIGN(const CType* type, parenthesised_type());
    if (type == nullptr) return postfix();
    LOCKSTEP_ASSIGN(const CValue value, unary());
    return cast(value, *type);
  }

  Parsed cast(const CValue& value, const CType& type) const {
    if (!type.is_scalar() || type.kind == Kind::floating) {
      return fail(
          "only an integer or a pointer can be cast to; to read other bytes as a type, write "
          "*(TYPE*)&X");
    }
    // A pointer that stays in memory can still be written to, and tested for null.
    if (value.type->kind == Kind::pointer && type.kind == Kind::pointer) {
      return CValue{&type, value.address, value.in_memory};
    }
    LOCKSTEP_ASSIGN(Address number, operand(value));
    if (const std::uint64_t unused = 64 - 8 * std::min<std::uint64_t>(type.size, 8);
        unused > 0 && unused < 64) {
      number = type.is_signed ? number.with(Operation::shift_left, Address(unused))
                                    .with(Operation::shift_right, Address(unused))
                              : number.with(Operation::bit_and, Address(UINT64_MAX >> unused));
    }
    return CValue{&type, number};
  }

  // The types that C builds in, which the debug information holds only if the program uses them.
  const CType* built_in_type() {
    static const std::set<std::string> kWords = {"signed", "unsigned", "char",   "short", "int",
                                                 "long",   "float",    "double", "void"};
    std::multiset<std::string> words;
    while (kWords.contains(peek_word())) words.insert(take_word());
    if (words.empty()) return nullptr;
    if (words.contains("void")) return &symbols_.plain_type(Kind::none, 0, false);
    if (words.contains("float") || words.contains("double")) {
      return &symbols_.plain_type(Kind::floating, words.contains("float") ? 4 : 8, true);
    }
    const std::uint64_t size = words.contains("char")    ? 1
                               : words.contains("short") ? 2
                               : words.count("long") == 1
                                   ? (symbols_.module(0).is_pe ? 4 : context_.pointer.width)
                               : words.contains("long") ? 8
                                                        : 4;
    return &symbols_.plain_type(Kind::integer, size, !words.contains("unsigned"));
  }

  const CType* sized_type(const std::string& name) {
    for (const std::uint64_t size : {1, 2, 4, 8}) {
      const std::string plain = cat("int", 8 * size, "_t");
      if (name == plain || name == "u" + plain)
        return &symbols_.plain_type(Kind::integer, size, name == plain);
    }
    return nullptr;
  }

  void skip_qualifiers() {
    while (peek_word() == "const" || peek_word() == "volatile") take_word();
  }

  // Null, with nothing taken, if what follows is not "(TYPE)".
  absl::StatusOr<const CType*> parenthesised_type() {
    const std::string_view before = rest_;
    if (!take("(")) return nullptr;
    skip_qualifiers();
    const CType* type = built_in_type();
    std::string name = type == nullptr ? take_scoped_name() : "";
    const bool is_tagged = name == "struct" || name == "union" || name == "enum";
    if (is_tagged) name += " " + take_scoped_name();
    skip_qualifiers();
    int stars = 0;
    for (; take("*"); skip_qualifiers()) ++stars;
    const bool is_closed = take(")");
    // A bare name in parentheses is a type only if it is not a value.
    const bool may_be_value = !is_tagged && stars == 0 && type == nullptr;
    if (is_closed && type == nullptr && !name.empty() && !(may_be_value && named(name, "").ok())) {
      type = sized_type(name);
      if (type == nullptr) type = symbols_.find_type(name);
      if (type == nullptr && !may_be_value)
        return fail(cat("the debug information has no type '", name, "'"));
    }
    if (!is_closed || type == nullptr) {
      rest_ = before;
      return nullptr;
    }
    for (; stars > 0; --stars) type = &symbols_.pointer_to(*type);
    return type;
  }

  Parsed member_of(const CValue& record) {
    const std::string name = peek_word();
    if (record.type->kind != Kind::record) {
      return fail(record.type->kind == Kind::pointer
                      ? "this is a pointer; write ->"
                      : cat("a '", record.type->name, "' has no members"));
    }
    std::vector<std::string> names;
    for (const CType::Member& member : record.type->members) {
      names.push_back(member.name);
      if (member.name != name) continue;
      if (member.bits != 0 && context_.pointer.order == NumberType::Order::big) {
        return fail("bit fields are read only in little-endian programs");
      }
      take_word();
      return record.member(member);
    }
    return fail(
        cat("'", record.type->name, "' has no member '", name, "'", suggestion(name, names)));
  }

  Parsed indexed(const CValue& array) {
    LOCKSTEP_ASSIGN(const CValue index, expression(0));
    const std::optional<std::uint64_t> fixed =
        index.in_memory ? std::nullopt : index.address.fixed();
    // An array of one at the end of a struct is the old way to write a flexible one.
    if (fixed && array.type->count.value_or(0) > 1 && *fixed > *array.type->count) {
      return fail(cat("the index is past the array's ", *array.type->count, " elements"));
    }
    LOCKSTEP_TRY(expect("]"));
    LOCKSTEP_TRY(dereferenced(array).status());
    LOCKSTEP_ASSIGN(const CValue element, binary(Operation::add, array, index));
    return dereferenced(element);
  }

  Parsed postfix() {
    LOCKSTEP_ASSIGN(CValue value, primary());
    while (true) {
      if (take("[")) {
        LOCKSTEP_ASSIGN(value, indexed(value));
      } else if (const bool is_arrow = take("->"); is_arrow || take(".")) {
        LOCKSTEP_ASSIGN(const CValue record, is_arrow ? dereferenced(value) : value);
        LOCKSTEP_ASSIGN(value, member_of(record));
      } else {
        return value;
      }
    }
  }

  Parsed named(const std::string& name, const std::string& file) {
    if (const std::optional<WideInteger> literal = parse_number(name)) {
      return number(Address(static_cast<std::uint64_t>(*literal)));
    }
    if (name.starts_with('$')) {
      LOCKSTEP_ASSIGN(Address variable, context_.symbol(name));
      return number(std::move(variable));
    }
    const CType* const record = file.empty() ? context_.record_type : nullptr;
    std::vector<std::string> members;
    for (const CType::Member& member :
         record != nullptr ? record->members : std::vector<CType::Member>()) {
      if (member.name == name) return CValue{record, Address::in_record(0), true}.member(member);
      members.push_back(member.name);
    }
    Parsed value = symbols_.value_of(name, file);
    if (value.ok() || members.empty()) return value;
    const std::string hint = suggestion(name, members);
    return hint.ends_with('?')
               ? bad_input(cat("'", record->name, "' has no member '", name, "'", hint))
               : value;
  }

  Parsed primary() {
    if (take("(")) {
      LOCKSTEP_ASSIGN(CValue inner, expression(0));
      LOCKSTEP_TRY(expect(")"));
      return inner;
    }
    if (const bool is_record = take("@"); is_record || take("#")) {
      if (!context_.in_record)
        return fail("@ and # have a meaning only within a record, array or list");
      if (!is_record) return number(Address::of_index());
      const CType* const type = context_.record_type;
      return CValue{
          &symbols_.pointer_to(type != nullptr ? *type : symbols_.plain_type(Kind::none, 0, false)),
          Address::in_record(0)};
    }
    std::string file;
    if (take("'")) {
      file = rest_.substr(0, rest_.find('\''));
      rest_.remove_prefix(file.size());
      LOCKSTEP_TRY(expect("'::"));
    }
    const std::string_view before = rest_;
    const std::string name = take_scoped_name();
    if (name.empty()) return fail("expected a name, a number or (");
    Parsed value = named(name, file);
    if (value.ok()) return value;
    rest_ = before;
    return fail(message_of(value.status()));
  }

  std::string_view text_;
  std::string_view rest_;
  Symbols& symbols_;
  const MapContext& context_;
  int terms_ = 0;
};

}  // namespace

absl::StatusOr<CValue> compile_c(const std::string& text, Symbols& symbols,
                                 const MapContext& context) {
  return CParser(text, symbols, context).parse();
}

}  // namespace lockstep::target
