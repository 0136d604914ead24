// Runs a method on a stack of expressions. A value that outlives a statement or a jump is first
// assigned to `sN`, N being its place on the stack, so the text keeps the code's order of effects.
#include <map>

#include "base/cat.h"
#include "extract/mi/script_text.h"

namespace lockstep::mi {
namespace {

constexpr std::size_t kMaxStackDepth = 256;
constexpr std::size_t kLongestExpression = 200;
constexpr std::uint8_t kDropOpcode = 0x3B;

// What an opcode does with the values that it pops, which are $0, $1 in the order of pushing.
// @N is the variable at the offset $N, &N the object $N, and #N the method $N.
struct Effect {
  enum class Form { statement, term, operation };
  Form form;
  std::size_t inputs;
  std::string_view pattern;
};

const std::map<std::uint8_t, Effect>& simple_effects() {
  using enum Effect::Form;
  static const std::map<std::uint8_t, Effect> effects = {
      {0x01, {statement, 0, "op_01()"}},
      {0x0B, {term, 2, "&0.element($1)"}},
      {0x0D, {term, 2, "&0.var[element($1)]"}},
      {0x0F, {statement, 2, "op_0F($0, $1)"}},
      {0x10, {statement, 0, "set_flag2()"}},
      {0x11, {statement, 0, "clear_flag2()"}},
      {0x12, {term, 1, "op_12($0)"}},
      {0x13, {term, 2, "op_13($0, $1)"}},
      {0x14, {operation, 1, "$0 <= 0"}},
      {0x15, {operation, 2, "$0 == $1"}},
      {0x16, {operation, 2, "$0 != $1"}},
      {0x17, {operation, 2, "$0 && $1"}},
      {0x18, {operation, 2, "$0 || $1"}},
      {0x19, {operation, 2, "$0 - $1"}},
      {0x1A, {operation, 2, "$0 + $1"}},
      {0x1B, {operation, 2, "$0 % $1"}},
      {0x1C, {operation, 2, "$0 * $1"}},
      {0x1D, {operation, 2, "$0 / $1"}},
      {0x1E, {operation, 2, "$0 < $1"}},
      {0x1F, {operation, 2, "$0 > $1"}},
      {0x20, {operation, 2, "$0 <= $1"}},
      {0x21, {operation, 2, "$0 >= $1"}},
      {0x22, {term, 1, "negate($0)"}},
      {0x23, {operation, 2, "$0 & $1"}},
      {0x24, {operation, 2, "$0 | $1"}},
      {0x25, {operation, 2, "$0 << $1"}},
      {0x26, {operation, 2, "$0 >> $1"}},
      {0x2A, {statement, 1, "@0++"}},
      {0x2B, {statement, 2, "&0.@1++"}},
      {0x2C, {statement, 1, "@0--"}},
      {0x2D, {statement, 2, "&0.@1--"}},
      {0x2E, {statement, 2, "op_2E($0, $1)"}},
      {0x2F, {statement, 3, "&1.@2 += $0"}},
      {0x30, {statement, 2, "@1 -= $0"}},
      {0x31, {statement, 3, "&1.@2 -= $0"}},
      {0x32, {statement, 0, "clear_flag3()"}},
      {0x34, {statement, 0, "set_flag0_clear_flag3()"}},
      {0x35, {statement, 1, "&0.clear_flags01()"}},
      {0x36, {statement, 1, "&0.set_flag1()"}},
      {0x37, {statement, 1, "maybe_clear_flag3($0)"}},
      {0x38, {statement, 2, "&1.maybe_clear_flag3($0)"}},
      {0x39, {statement, 1, "#0()"}},
      {0x3A, {statement, 2, "&1.#0()"}},
  };
  return effects;
}

struct Expression {
  std::string text;
  std::optional<std::uint16_t> constant = std::nullopt;
  bool is_operation = false;

  [[nodiscard]] std::string operand() const { return is_operation ? "(" + text + ")" : text; }
  [[nodiscard]] std::string as(char role) const {
    if (role == '@') return constant ? variable_name(*constant) : "var[" + text + "]";
    const std::string noun = role == '&' ? "object" : "method";
    return constant ? noun + "_" + text : noun + "[" + text + "]";
  }
};

Expression constant_expression(std::uint16_t value) { return {std::to_string(value), value}; }

std::string filled(std::string_view pattern, std::span<const Expression> inputs, bool bracketed) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char role = pattern[at];
    const auto index =
        static_cast<std::size_t>(at + 1 < pattern.size() ? pattern[at + 1] - '0' : -1);
    if (std::string_view("$@&#").find(role) == std::string_view::npos || index >= inputs.size()) {
      text += role;
      continue;
    }
    const Expression& input = inputs[index];
    text += role != '$' ? input.as(role) : bracketed ? input.operand() : input.text;
    ++at;
  }
  return text;
}

class StackMachine {
 public:
  StackMachine(const std::set<std::uint16_t>& labels, const std::set<std::uint16_t>& shared_labels)
      : labels_(labels), shared_labels_(shared_labels) {}

  absl::StatusOr<std::vector<Statement>> run(std::span<const Instruction> code) {
    for (std::size_t at = 0; at < code.size() && problem_.empty(); ++at) {
      offset_ = code[at].offset;
      if (labels_.contains(offset_)) place_label();
      is_reached_ = true;
      const bool dropped = at + 1 < code.size() && code[at + 1].opcode == kDropOpcode &&
                           !labels_.contains(code[at + 1].offset);
      const bool is_store = code[at].opcode == 0x28 || code[at].opcode == 0x29;
      if (is_store) {
        store(code[at].opcode == 0x29, dropped);
        at += dropped ? 1 : 0;
      } else {
        step(code[at]);
      }
      if (stack_.size() > kMaxStackDepth) give_up("the stack is too deep");
      if (!stack_.empty() && stack_.back().text.size() > kLongestExpression) settle();
    }
    settle(true);
    if (!problem_.empty()) return bad_input(problem_);
    return std::move(statements_);
  }

 private:
  void step(const Instruction& instruction) {
    const auto [first, second] = instruction.words;
    switch (instruction.opcode) {
      case 0x00:
        return leave("exit");
      case 0x02:
        return leave("return");
      case 0x03:
      case 0x04:
        return jump(first, instruction.opcode == 0x03);
      case 0x05:
      case 0x06:
      case 0x09:
        return stack_.push_back(constant_expression(first));
      case 0x07:
        return stack_.push_back({variable_name(first)});
      case 0x08:
        return stack_.push_back({cat("object_", first, ".", variable_name(second))});
      case 0x0A:
        stack_.push_back(constant_expression(first));
        return stack_.push_back(constant_expression(second));
      case 0x0C:
        return look_up_keeping_object();
      case 0x0E:
        return give_up("the stack effect of op_0E is unknown");
      case kDropOpcode:
        return drop();
      default:
        if (instruction.opcode >= kNativeCall) return call_native(instruction.opcode);
        return apply(simple_effects().at(instruction.opcode));
    }
  }

  void apply(const Effect& effect) {
    const bool is_operation = effect.form == Effect::Form::operation;
    const std::string text = filled(effect.pattern, pop(effect.inputs), is_operation);
    if (effect.form == Effect::Form::statement) return say(text + ";");
    stack_.push_back({text, std::nullopt, is_operation});
  }

  void call_native(std::uint8_t opcode) {
    const bool has_result = opcode >= kNativeCallWithResult;
    std::vector<Expression> inputs =
        pop(opcode - (has_result ? kNativeCallWithResult : kNativeCall) + 1);
    const Expression id = inputs.back();
    inputs.pop_back();
    std::string text =
        id.constant ? "native_" + hex_number(*id.constant).substr(2) : "native[" + id.text + "]";
    text += "(";
    for (const Expression& input : inputs)
      text += (&input == inputs.data() ? "" : ", ") + input.text;
    if (!has_result) return say(text + ");");
    stack_.push_back({text + ")"});
  }

  void store(bool in_object, bool dropped) {
    const std::vector<Expression> place = pop(in_object ? 2 : 1);
    if (!dropped) settle();
    const Expression value = pop(1)[0];
    say(cat(filled(in_object ? "&0.@1" : "@0", place, false), " = ", value.text, ";",
            in_object ? "  // opcode 29: its effect is inferred" : ""));
    if (!dropped) stack_.push_back(value);
  }

  void look_up_keeping_object() {
    const Expression key = pop(1)[0];
    settle();
    const Expression object = pop(1)[0];
    stack_.push_back(object);
    stack_.push_back({filled("&0.element($1)", std::array{object, key}, false)});
  }

  void drop() {
    const Expression value = pop(1)[0];
    if (value.text == slot_name(stack_.size())) return;
    say(value.text.starts_with("native") && !value.is_operation ? value.text + ";"
                                                                : "discard(" + value.text + ");");
  }

  void leave(const std::string& keyword) {
    settle(true);
    say(keyword + (stack_.empty() ? ";" : cat(";  // with ", stack_.size(), " left on the stack")));
    end_flow();
  }

  void jump(std::uint16_t target, bool is_conditional) {
    const Expression condition = is_conditional ? pop(1)[0] : Expression{};
    settle(true);
    agree_on_depth(target);
    statements_.push_back({is_conditional ? Statement::Kind::branch : Statement::Kind::jump,
                           condition.text, "!" + condition.operand(), target});
    if (!is_conditional) end_flow();
  }

  void place_label() {
    settle(true);
    if (const auto known = depths_.find(offset_); !is_reached_ && known != depths_.end()) {
      while (stack_.size() < known->second) stack_.push_back({slot_name(stack_.size())});
    }
    agree_on_depth(offset_);
    statements_.push_back({.kind = Statement::Kind::label, .label = offset_});
  }

  void agree_on_depth(std::uint16_t label) {
    const std::size_t depth = shared_labels_.contains(label) ? 0 : stack_.size();
    if (depths_.try_emplace(label, depth).first->second != stack_.size()) {
      give_up("the paths to " + label_name(label) + " may differ in stack depth");
    }
  }

  void end_flow() {
    stack_.clear();
    is_reached_ = false;
  }

  static std::string slot_name(std::size_t place) { return cat("s", place); }

  void settle(bool constants_too = false) {
    for (std::size_t place = 0; place < stack_.size(); ++place) {
      const std::string name = slot_name(place);
      if (stack_[place].text == name || (stack_[place].constant && !constants_too)) continue;
      statements_.push_back({.text = cat(name, " = ", stack_[place].text, ";")});
      stack_[place] = {name};
    }
  }

  void say(std::string text) {
    settle();
    statements_.push_back({.text = std::move(text)});
  }

  std::vector<Expression> pop(std::size_t count) {
    if (count > stack_.size()) {
      give_up("stack underflow");
      stack_.resize(count);
    }
    std::vector<Expression> values(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return values;
  }

  void give_up(const std::string& why) {
    if (problem_.empty()) problem_ = why + " at " + hex_number(offset_);
  }

  const std::set<std::uint16_t>& labels_;
  const std::set<std::uint16_t>& shared_labels_;
  std::vector<Expression> stack_;
  std::vector<Statement> statements_;
  std::map<std::uint16_t, std::size_t> depths_;
  std::uint16_t offset_ = 0;
  bool is_reached_ = true;
  std::string problem_;
};

}  // namespace

absl::StatusOr<std::vector<Statement>> statements_of(const Method& method,
                                                     const std::set<std::uint16_t>& labels,
                                                     const std::set<std::uint16_t>& shared_labels) {
  if (!method.undecoded.empty()) return bad_input(method.undecoded_reason);
  if (method.has_bad_jump) return bad_input("a jump's target is not an instruction");
  return StackMachine(labels, shared_labels).run(method.instructions);
}

}  // namespace lockstep::mi
