// The members of GameDescription that turn commands into actions, and actions and events into JSON.

#include <algorithm>
#include <charconv>

#include "base/cat.h"
#include "base/check.h"
#include "base/json_writer.h"
#include "base/os/call_guard.h"
#include "base/text.h"
#include "canonical/children.h"
#include "oracle/model/game_description.h"

namespace lockstep {
namespace {

template <class Named>
const Named* find_named(const std::vector<Named>& list, std::string_view name) {
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const Named& item) { return item.name == name; });
  return found == list.end() ? nullptr : &*found;
}

template <class Named>
std::string suggest_among(const std::vector<Named>& list, std::string_view typed) {
  std::vector<std::string> names(list.size());
  std::transform(list.begin(), list.end(), names.begin(), [](const Named& n) { return n.name; });
  return suggestion(typed, names);
}

std::optional<std::int32_t> index_of_name(const Parameter& parameter, std::string_view json) {
  if (!json.starts_with('"')) return std::nullopt;
  const auto found = std::find(parameter.names.begin(), parameter.names.end(), unquoted(json));
  if (found == parameter.names.end()) return std::nullopt;
  return static_cast<std::int32_t>(found - parameter.names.begin());
}

std::optional<std::int32_t> set_of_names(const Parameter& parameter, std::string_view json) {
  if (json == "{}") return 0;  // Lua's empty table.
  if (!json.starts_with('[')) return std::nullopt;
  std::uint32_t bits = 0;
  for (Children items(json); items.next();) {
    const std::optional<std::int32_t> index = index_of_name(parameter, items.value());
    if (!index) return std::nullopt;
    bits |= 1U << *index;
  }
  return static_cast<std::int32_t>(bits);
}

std::optional<std::int32_t> read_argument(const Parameter& parameter, std::string_view json) {
  using enum Parameter::Type;
  if (parameter.type == choice) return index_of_name(parameter, json);
  if (parameter.type == set) return set_of_names(parameter, json);
  if (parameter.type == boolean) {
    return json == "true" || json == "false" ? std::optional<std::int32_t>(json == "true")
                                             : std::nullopt;
  }
  std::int32_t number = 0;
  const auto error = std::from_chars(json.data(), json.data() + json.size(), number).ec;
  if (error != std::errc() || number < parameter.low || number > parameter.high) {
    return std::nullopt;
  }
  return number;
}

std::string expectation(const Parameter& parameter) {
  using enum Parameter::Type;
  if (parameter.type == boolean) return "true or false";
  if (parameter.type == choice) return "one of " + join(parameter.names, ", ");
  if (parameter.type == set) return "a list out of " + join(parameter.names, ", ");
  return cat("an integer from ", parameter.low, " to ", parameter.high);
}

void write_argument(const Parameter& parameter, std::int32_t number, JsonWriter& json) {
  using enum Parameter::Type;
  const auto bits = static_cast<std::uint32_t>(number);
  json.key(parameter.name);
  if (parameter.type == boolean) {
    json.value(number != 0);
  } else if (parameter.type == choice && bits < parameter.names.size()) {
    json.value(parameter.names[bits]);
  } else if (parameter.type == set) {
    json.begin_array();
    for (std::size_t bit = 0; bit < parameter.names.size(); ++bit) {
      if ((bits >> bit & 1) != 0) json.value(parameter.names[bit]);
    }
    json.end_array();
  } else {
    json.value(number);
  }
}

// The values of an argument that are worth a try. Ranges that nobody narrowed give no ends.
std::vector<std::int32_t> sample_values(const Parameter& parameter) {
  using enum Parameter::Type;
  constexpr std::int64_t kMostValues = 16;
  std::vector<std::int32_t> values;
  if (parameter.type == set) values.push_back(0);
  for (std::size_t at = 0; at < parameter.names.size(); ++at) {
    values.push_back(static_cast<std::int32_t>(parameter.type == set ? std::size_t{1} << at : at));
  }
  if (parameter.type == boolean) return {0, 1};
  if (parameter.type != integer) return values;
  const std::int64_t first =
      parameter.low == INT32_MIN ? std::min(0, parameter.high) : parameter.low;
  for (std::int64_t value = first; value <= parameter.high && value < first + kMostValues;
       ++value) {
    values.push_back(static_cast<std::int32_t>(value));
  }
  if (parameter.high != INT32_MAX && parameter.high != values.back())
    values.push_back(parameter.high);
  return values;
}

}  // namespace

std::optional<Action> GameDescription::action_for(const Command& command, Reply& refused) const {
  const Signature* signature = find_named(commands, command.name);
  if (signature == nullptr) {
    refused.refuse(refusal::kIllegalCommand, cat("unknown command '", excerpt(command.name, 60),
                                                 "'", suggest_among(commands, command.name)));
    return std::nullopt;
  }
  const std::vector<Parameter>& parameters = signature->parameters;
  std::vector<std::string_view> given(parameters.size());
  for (Children args(command.args); args.next();) {
    const Parameter* parameter = find_named(parameters, args.name());
    if (parameter == nullptr) {
      refused.refuse(refusal::kBadRequest, cat("unknown argument '", excerpt(args.name(), 60), "'",
                                               suggest_among(parameters, args.name())));
      return std::nullopt;
    }
    given[static_cast<std::size_t>(parameter - parameters.data())] = args.value();
  }
  Action action = make_action(signature - commands.data());
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const Parameter& parameter = parameters[at];
    const auto number =
        given[at].empty() ? parameter.fallback : read_argument(parameter, given[at]);
    if (!number) {
      refused.refuse(refusal::kBadRequest,
                     cat("argument '", parameter.name, "': expected ", expectation(parameter),
                         ", found ", given[at].empty() ? "nothing" : excerpt(given[at], 60)));
      return std::nullopt;
    }
    if (parameter.type == Parameter::Type::hold) {
      action.hold = static_cast<std::uint32_t>(*number);
    } else {
      action.args[parameter.slot] = *number;
    }
  }
  return action;
}

Command GameDescription::command_for(const Action& action) const {
  LOCKSTEP_CHECK(action.command < commands.size() && "the game lists an undescribed command");
  const Signature& signature = commands[action.command];
  JsonWriter json;
  json.begin_object();
  for (const Parameter& parameter : signature.parameters) {
    const bool is_hold = parameter.type == Parameter::Type::hold;
    write_argument(parameter,
                   is_hold ? static_cast<std::int32_t>(action.hold) : action.args[parameter.slot],
                   json);
  }
  return {signature.name, json.end_object().take()};
}

std::vector<Command> GameDescription::sample_commands() const {
  constexpr std::size_t kMostForms = 256;
  std::vector<Command> samples;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    std::vector<Action> forms = {make_action(index)};
    for (const Parameter& parameter : commands[index].parameters) {
      if (parameter.type == Parameter::Type::hold) {
        for (Action& form : forms) form.hold = static_cast<std::uint32_t>(parameter.low);
        continue;
      }
      const std::vector<std::int32_t> values = sample_values(parameter);
      // All combinations while they are few, and else an even spread of them.
      const std::size_t all = forms.size() * values.size();
      const std::size_t kept = std::min(all, kMostForms);
      std::vector<Action> combined;
      for (std::size_t at = 0; at < kept; ++at) {
        const std::size_t pick = at * all / kept;
        combined.emplace_back(forms[pick / values.size()]).args[parameter.slot] =
            values[(all == kept ? pick : at) % values.size()];
      }
      forms = std::move(combined);
    }
    for (const Action& form : forms) samples.push_back(command_for(form));
  }
  return samples;
}

void GameDescription::append_event(const Event& event, std::string& out) const {
  if (event.type >= events.size()) fail_guarded_call("emitted an event that it has not described");
  const Signature& signature = events[event.type];
  const auto write_fields = [&](JsonWriter& json, bool before_type) {
    for (const Parameter& field : signature.parameters) {
      if ((field.name < "type") == before_type)
        write_argument(field, event.fields[field.slot], json);
    }
  };
  JsonWriter json;
  write_fields(json.begin_object(), true);
  write_fields(json.field("type", signature.name), false);
  out += json.end_object().text();
}

}  // namespace lockstep
