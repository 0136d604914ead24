#include "verify/check/input_arrival.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/run_control.h"
#include "base/text.h"
#include "replay/judge/comparison.h"

namespace lockstep::check {
namespace {

// Fewer uses without an effect could well be chance.
constexpr std::uint64_t kUsesForAFinding = 10;
constexpr std::size_t kMaxBareCommands = 16;

using Arguments = std::map<std::string, std::string>;  // Canonical JSON by name.

struct Input {
  std::string name;
  /// The command as it would be without this input.
  std::function<Command(const Command&)> without;
};

struct Arrival {
  bool arrived = false;
  std::uint64_t uses = 0;
  std::optional<Finding> first_use;
};

Arguments arguments_of(const Command& command) {
  Arguments arguments;
  const auto document = JsonDocument::parse(command.args, "args");
  if (!document.ok()) return arguments;
  for (const JsonNode& member : document->root().members()) arguments[member.key()] = member.json();
  return arguments;
}

// Nothing unless it is a list of strings.
std::optional<std::vector<std::string>> names_listed_in(const std::string& json) {
  const auto document = JsonDocument::parse(json, "argument");
  if (!document.ok()) return std::nullopt;
  std::vector<std::string> names = document->root().strings();
  return document->status().ok() ? std::optional(std::move(names)) : std::nullopt;
}

// `change` maps the argument's JSON, which is empty where it is left out.
Input argument_input(std::string label, const std::string& name, const std::string& argument,
                     const std::function<std::string(const std::string&)>& change) {
  return {std::move(label), [=](const Command& command) {
            if (command.name != name) return command;
            Arguments arguments = arguments_of(command);
            arguments[argument] = change(arguments[argument]);
            JsonWriter json;
            json.begin_object();
            for (const auto& [key, value] : arguments) {
              if (!value.empty()) json.key(key).raw(value);
            }
            return Command{name, json.end_object().take()};
          }};
}

Input button_input(const std::string& name, const std::string& argument,
                   const std::string& button) {
  return argument_input(cat(name, " ", argument, " ", button), name, argument,
                        [button](const std::string& value) {
                          auto names = names_listed_in(value);
                          if (!names || std::erase(*names, button) == 0) return value;
                          return JsonWriter().value(*names).take();
                        });
}

void add_argument_inputs(const std::string& name, const std::vector<Arguments>& uses,
                         std::vector<Input>& inputs) {
  std::map<std::string, std::set<std::string>> values;
  for (const Arguments& use : uses) {
    for (const auto& [argument, value] : use) values[argument].insert(value);
  }
  for (auto& [argument, seen] : values) {
    std::set<std::string> buttons;
    for (const std::string& value : seen) {
      if (const auto names = names_listed_in(value)) buttons.insert(names->begin(), names->end());
    }
    for (const std::string& button : buttons)
      inputs.push_back(button_input(name, argument, button));
    for (const Arguments& use : uses) {
      if (!use.contains(argument)) seen.insert("");
    }
    if (!buttons.empty() || seen.size() < 2) continue;
    inputs.push_back(argument_input(cat(name, " ", argument), name, argument,
                                    [fixed = *seen.begin()](const std::string&) { return fixed; }));
  }
}

// Nothing says which command is the idle one, so a dead command shows as the twin of another.
void add_bare_inputs(const std::vector<std::string>& names, std::vector<Input>& inputs) {
  for (std::size_t second = 0; second < std::min(names.size(), kMaxBareCommands); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      inputs.push_back({cat(names[first], " in place of ", names[second]),
                        [a = Command{names[first]}, b = Command{names[second]}](const Command& c) {
                          return c == a ? b : c == b ? a : c;
                        }});
    }
  }
}

std::vector<Input> inputs_of(const Context& context) {
  std::map<std::string, std::set<std::string>> played;
  for (const ReferenceRun& run : context.runs) {
    for (std::size_t position = 0; position < run.size(); ++position) {
      const Command& command = run.commands[position];
      if (run.replies[position + 1].ok()) played[command.name].insert(command.args);
    }
  }
  std::vector<Input> inputs;
  std::vector<std::string> bare;
  for (const auto& [name, variants] : played) {
    if (variants == std::set<std::string>{"{}"}) bare.push_back(name);
    std::vector<Arguments> uses;
    for (const std::string& args : variants) uses.push_back(arguments_of({name, args}));
    add_argument_inputs(name, uses, inputs);
  }
  add_bare_inputs(bare, inputs);
  return inputs;
}

absl::Status play_without(Cursor& cursor, const ReferenceRun& run, const Input& input,
                          Arrival& arrival) {
  LOCKSTEP_TRY(cursor.reset(run.start));
  for (std::size_t position = 0; position < run.size() && !arrival.arrived; ++position) {
    if (!run.replies[position + 1].ok()) continue;
    const Command command = input.without(run.commands[position]);
    if (command != run.commands[position] && arrival.uses++ == 0) {
      arrival.first_use = run.finding(position + 1, "");
    }
    LOCKSTEP_TRY(cursor.step(command));
    arrival.arrived = difference_of_repeat(run.replies[position + 1], cursor.reply()).has_value();
  }
  return absl::OkStatus();
}

}  // namespace

Checked check_inputs(const Context& context) {
  const std::vector<Input> inputs = inputs_of(context);
  if (inputs.empty()) return CheckResult::skip("the commands that were played do not vary");
  std::vector<std::string> dead;
  std::vector<std::string> rare;
  std::optional<Finding> found;
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(context.runtime, {}));
  for (const Input& input : inputs) {
    Arrival arrival;
    for (std::size_t run = 0; run < context.runs.size() && !arrival.arrived; ++run) {
      LOCKSTEP_TRY(play_without(cursor, context.runs[run], input, arrival));
    }
    if (arrival.arrived) continue;
    const bool is_dead = arrival.uses >= kUsesForAFinding;
    (is_dead ? dead : rare)
        .push_back(cat("'", printable(input.name), "' (", counted(arrival.uses, "use"), ")"));
    if (is_dead && !found) found = std::move(arrival.first_use);
  }
  LOCKSTEP_TRY(cursor.close());
  if (found) found->what = cat("no reply ever changed with ", join(dead, ", "));
  const std::string doubt = cat("too rare to judge: ", join(rare, ", "));
  if (rare.size() == inputs.size()) return CheckResult::skip(doubt);
  if (!rare.empty()) context.runtime.control()->add({Caveat::Kind::skipped, "inputs " + doubt});
  return CheckResult::of(std::move(found), cat(counted(inputs.size() - rare.size(), "input"),
                                               " had an effect", rare.empty() ? "" : "; " + doubt));
}

}  // namespace lockstep::check
