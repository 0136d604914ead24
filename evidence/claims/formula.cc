#include "evidence/claims/formula.h"

#include <charconv>
#include <optional>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

struct Operator {
  std::string_view spelling;
  int precedence;
};

constexpr Operator kOperators[] = {{"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4},
                                   {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6},  {"%", 6}};
constexpr int kMaxFormulaDepth = 100;

std::optional<std::int64_t> computed(std::int64_t a, char operation, std::int64_t b) {
  std::int64_t result = 0;
  const auto unless = [&](bool overflows) {
    return overflows ? std::nullopt : std::optional(result);
  };
  switch (operation) {
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '&':
      return a & b;
    case '+':
      return unless(__builtin_add_overflow(a, b, &result));
    case '-':
      return unless(__builtin_sub_overflow(a, b, &result));
    case '*':
      return unless(__builtin_mul_overflow(a, b, &result));
    case '<':
    case '>':
      if (b < 0 || b > 62) return std::nullopt;
      return operation == '>' ? a >> b : computed(a, '*', std::int64_t{1} << b);
    default:
      if (b == 0 || (a == INT64_MIN && b == -1)) return std::nullopt;
      return operation == '/' ? a / b : a % b;
  }
}

class FormulaReader {
 public:
  FormulaReader(std::string_view formula, const FormulaInputs& inputs)
      : rest_(formula), inputs_(inputs) {}

  absl::StatusOr<std::int64_t> whole() {
    LOCKSTEP_ASSIGN(const std::int64_t value, expression(0, 0));
    if (!rest_.empty()) return expected("an operator");
    if (!used_input_) return bad_input("it uses none of the claims that it is derived from");
    return value;
  }

 private:
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[nodiscard]] absl::Status expected(std::string_view what) const {
    return bad_input(cat("expected ", what, ", found ",
                         rest_.empty() ? "the end" : cat("'", excerpt(rest_, 30), "'")));
  }

  static absl::StatusOr<std::int64_t> checked(std::int64_t a, char operation, std::int64_t b) {
    if (const std::optional<std::int64_t> result = computed(a, operation, b)) return *result;
    return bad_input("it overflows 64 bits or divides by zero");
  }

  const Operator* take_operator_above(int precedence) {
    for (const Operator& candidate : kOperators) {
      if (candidate.precedence > precedence && take(candidate.spelling)) return &candidate;
    }
    return nullptr;
  }

  absl::StatusOr<std::int64_t> expression(int precedence, int depth) {
    LOCKSTEP_ASSIGN(std::int64_t left, operand(depth + 1));
    while (const Operator* operation = take_operator_above(precedence)) {
      LOCKSTEP_ASSIGN(const std::int64_t right, expression(operation->precedence, depth));
      LOCKSTEP_ASSIGN(left, checked(left, operation->spelling[0], right));
    }
    return left;
  }

  absl::StatusOr<std::int64_t> bracketed(std::string_view closing, int depth) {
    LOCKSTEP_ASSIGN(const std::int64_t value, expression(0, depth));
    if (!take(closing)) return expected(cat("'", closing, "'"));
    return value;
  }

  absl::StatusOr<std::int64_t> operand(int depth) {
    if (depth > kMaxFormulaDepth) return bad_input("it is nested too deeply");
    if (take("(")) return bracketed(")", depth);
    if (take("-")) {
      LOCKSTEP_ASSIGN(const std::int64_t value, operand(depth + 1));
      return checked(0, '-', value);
    }
    if (!rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9') return number();
    // In reverse order a name comes before those that are its beginning.
    for (auto input = inputs_.rbegin(); input != inputs_.rend(); ++input) {
      if (take(input->first)) return element_of(input->first, input->second, depth);
    }
    return expected("a number or an id out of 'from'");
  }

  absl::StatusOr<std::int64_t> number() {
    const int base = take("0x") ? 16 : 10;
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value, base);
    if (error != std::errc()) return expected("a 64-bit number");
    rest_ = {end, rest_.end()};
    return value;
  }

  absl::StatusOr<std::int64_t> element_of(const std::string& name,
                                          const std::vector<std::int64_t>& values, int depth) {
    used_input_ = true;
    std::int64_t index = values.size() == 1 ? 0 : -1;
    if (take("[")) {
      LOCKSTEP_ASSIGN(index, bracketed("]", depth));
    }
    if (index >= 0 && index < std::ssize(values)) return values[static_cast<std::size_t>(index)];
    return bad_input(cat("'", name, "' holds ", counted(values.size(), "integer"),
                         values.empty() ? "" : cat("; the first is ", name, "[0]")));
  }

  std::string_view rest_;
  const FormulaInputs& inputs_;
  bool used_input_ = false;
};

}  // namespace

absl::StatusOr<std::int64_t> evaluate_formula(std::string_view formula,
                                              const FormulaInputs& inputs) {
  return FormulaReader(formula, inputs).whole();
}

}  // namespace lockstep
