#include "replay/log/log_inputs.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "canonical/canonical_json.h"
#include "canonical/children.h"
#include "replay/log/cell.h"

namespace lockstep::logs {
namespace {

bool is_pad_name(const std::string& name) {
  constexpr std::string_view kNames[] = {"input", "inputs", "buttons", "pad",  "pad1",
                                         "keys",  "joypad", "joy",     "joy1", "controller"};
  return std::ranges::count(kNames, plain_name(name)) > 0;
}

// "dx" for "input.dx"; empty for a name without such a prefix.
std::string after_input_prefix(const std::string& column) {
  const std::size_t mark = column.find_first_of("./_", 1);
  const std::string prefix = plain_name(column.substr(0, mark));
  const bool is_input = mark != std::string::npos && (prefix == "input" || prefix == "args");
  return is_input ? column.substr(mark + 1) : "";
}

template <class Names>
const std::string* by_plain_name(const Names& names, std::string_view name) {
  const auto exact = std::ranges::find(names, name);
  if (exact != names.end()) return &*exact;
  const auto found = std::ranges::find(names, plain_name(name), plain_name);
  return found == names.end() ? nullptr : &*found;
}

}  // namespace

void LogInputs::learn(const KnownCommands& known) {
  for (const Command& sample : known.samples) {
    if (command_.empty() || sample.name == "press") command_ = sample.name;
    for (Children args(sample.args); args.next();) {
      samples_[args.name()] = args.value();
      if (!args.value().starts_with('[')) continue;
      list_argument_ = args.name();
      for (Children items(args.value()); items.next();) {
        if (items.value().starts_with('"')) sampled_buttons_.insert(unquoted(items.value()));
      }
    }
  }
  sampled_buttons_.insert(buttons_.begin(), buttons_.end());
}

LogInputs::Role LogInputs::role_of(const std::string& name) const {
  if (plain_name(name) == "command") return {Role::Kind::command};
  if (name == "args") return {Role::Kind::arguments};
  for (const auto& [argument, value] : samples_) {
    if (plain_name(argument) == plain_name(name)) return {Role::Kind::argument, argument};
  }
  if (const std::string* button = by_plain_name(sampled_buttons_, name))
    return {Role::Kind::button, *button};
  if (!is_pad_name(name)) return {Role::Kind::argument, name};
  return {Role::Kind::argument, samples_.size() == 1 ? samples_.begin()->first : list_argument_};
}

absl::StatusOr<LogInputs> LogInputs::find(const std::vector<std::string>& columns,
                                          const InputOptions& options, const KnownCommands& known,
                                          const FieldNames& state) {
  LogInputs inputs;
  inputs.buttons_are_given_ = !options.buttons.empty();
  inputs.buttons_ = inputs.buttons_are_given_ ? options.buttons : known.buttons;
  inputs.learn(known);
  if (!options.command.empty() || inputs.command_.empty()) {
    inputs.command_ = options.command.empty() ? "press" : options.command;
  }
  for (const std::string& word : options.columns) {
    const std::string name = word.substr(0, word.find('='));
    const std::string* column = by_plain_name(columns, name);
    if (column == nullptr) {
      return bad_input(cat("--input: the log has no column '", excerpt(name, 60), "'",
                           suggestion(name, columns)));
    }
    const std::string bare = after_input_prefix(*column);
    inputs.roles_[*column] = inputs.role_of(name != word   ? word.substr(name.size() + 1)
                                            : bare.empty() ? *column
                                                           : bare);
  }
  for (const std::string& column : columns) {
    const std::string bare = after_input_prefix(column);
    const Role role = inputs.role_of(bare.empty() ? column : bare);
    const bool is_known = role.kind == Role::Kind::button || inputs.samples_.contains(role.name);
    const bool is_input =
        !bare.empty() || ((is_known || is_pad_name(column)) && !state.find(column));
    if (role.name.empty() || (is_input && options.columns.empty()))
      inputs.roles_.try_emplace(column, role);
  }
  if (inputs.roles_.empty() && options.command.empty()) {
    return bad_input(cat("no column looks like an input; name one with --input, out of ",
                         excerpt(join(columns, ", "), 300)));
  }
  return inputs;
}

absl::Status LogInputs::add_buttons(std::string_view value, std::vector<std::string>& held) {
  const std::string text = value.starts_with('"') ? unquoted(value) : "";
  std::uint64_t bits = 0;
  if (value.starts_with('[')) {
    for (Children items(value); items.next();) LOCKSTEP_TRY(add_buttons(items.value(), held));
    return absl::OkStatus();
  }
  if (text.size() == buttons_.size() && text.find('.') != std::string::npos) {
    for (const char c : text) bits = 2 * bits + (c != '.');  // As in "R..U...A".
  } else if (value.starts_with('"')) {
    for (const absl::string_view token :
         absl::StrSplit(text, absl::ByAnyChar(" +|,;"), absl::SkipEmpty())) {
      const std::string name(token);
      const std::string* button = by_plain_name(sampled_buttons_, name);
      if (button == nullptr && (plain_name(name).empty() || plain_name(name) == "none")) continue;
      if (button == nullptr && !buttons_.empty()) {
        return bad_input(
            cat("unknown button '", excerpt(name, 60), "'", suggestion(name, buttons_)));
      }
      held.push_back(button == nullptr ? name : *button);
    }
  } else if (!absl::SimpleAtoi(std::string(value), &bits)) {
    return bad_input(
        cat("expected the names of buttons or a bit mask, found ", excerpt(value, 60)));
  }
  has_read_bits_ |= bits != 0;
  for (std::size_t bit = 0; bits != 0; ++bit, bits >>= 1) {
    if ((bits & 1) == 0) continue;
    if (bit >= buttons_.size()) {
      return bad_input(cat("bit ", bit,
                           " of the input is set; name the bits from the lowest, as in "
                           "--buttons a,b,select,start,up,down,left,right"));
    }
    held.push_back(buttons_[bit]);
  }
  return absl::OkStatus();
}

absl::StatusOr<Command> LogInputs::command_of(std::string_view row) {
  Command command{command_};
  std::map<std::string, std::string> args;
  std::vector<std::string> held;
  for (Children cells(row); cells.next();) {
    const auto found = roles_.find(cells.name());
    const std::string_view value = cells.value();
    if (found == roles_.end() || value == "null") continue;
    const Role& role = found->second;
    const bool is_on = value != "0" && value != "false" && value != R"(".")" && value != R"("-")";
    if (role.kind == Role::Kind::command) {
      command.name = value.starts_with('"') ? unquoted(value) : std::string(value);
    } else if (role.kind == Role::Kind::arguments) {
      LOCKSTEP_ASSIGN(const std::string all,
                      canonical_state(value.starts_with('"') ? unquoted(value) : std::string(value),
                                      {}, "args"));
      for (Children members(all); members.next();) args[members.name()] = members.value();
    } else if (role.kind == Role::Kind::button) {
      if (is_on) held.push_back(role.name);
    } else if (role.name == list_argument_) {
      LOCKSTEP_TRY(add_buttons(value, held));
    } else {
      const auto sample = samples_.find(role.name);
      const bool is_flag =
          sample != samples_.end() && (sample->second == "true" || sample->second == "false");
      args[role.name] = is_flag ? (is_on ? "true" : "false") : value;
    }
  }
  const bool has_pad = std::ranges::any_of(roles_, [&](const auto& entry) {
    return entry.second.kind == Role::Kind::button || entry.second.name == list_argument_;
  });
  if (!held.empty() || (has_pad && command.name == command_))
    args[list_argument_] = name_set_json(held);
  JsonWriter json;
  json.begin_object();
  for (const auto& [name, value] : args) json.key(name).raw(value);
  LOCKSTEP_ASSIGN(command.args, canonical_json(json.end_object().text(), "the input"));
  return command;
}

std::vector<Caveat> LogInputs::caveats() const {
  if (!has_read_bits_ || buttons_are_given_) return {};
  return {{Caveat::Kind::assumed, cat("the bits of the input are, from the lowest, ",
                                      join(buttons_, ","), "; --buttons says otherwise")}};
}

}  // namespace lockstep::logs
