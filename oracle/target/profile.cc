#include "oracle/target/profile.h"

#include <algorithm>
#include <bit>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/text.h"
#include "oracle/target/launch/originals.h"
#include "oracle/target/layers.h"
#include "oracle/target/symbols/c_expression.h"

namespace lockstep::target {
namespace {

constexpr std::int64_t kDefaultCopies = 64;
constexpr std::size_t kMostArguments = 16;

void collect_own_names(const JsonNode& root, Profile& profile) {
  const std::vector<std::string>& registers = profile.back_end->registers;
  profile.own_names.insert({"seed", "draw"});
  const auto add = [&](const JsonNode& node) {
    const std::string& name = node.key();
    const bool is_taken = name == "base" || name == "seed" || name == "draw" || name == "result" ||
                          std::ranges::count(registers, name) > 0;
    if (is_taken) node.fail(cat("$", name, " has a meaning already; choose another name"));
    profile.own_names.insert(name);
  };
  for (const JsonNode& hook : hook_nodes(root["hooks"]))
    std::ranges::for_each(hook["remember"].members(), add);
  for (const JsonNode& command : root["commands"].members()) {
    for (const JsonNode& argument : command["args"].members()) {
      if (CommandMap::is_only_named(argument)) add(argument);
    }
  }
}

absl::StatusOr<Address> dollar_name(const std::string& name, const Profile& profile) {
  if (profile.own_names.contains(name)) return Address::of_variable(name);
  if (name == "base") return Address::in_module(0, profile.program().low);
  if (profile.calls && name == "result") return Address::of_variable(profile.calls->result);
  for (std::size_t number = 1; profile.calls && number <= kMostArguments; ++number) {
    if (name == cat("arg", number)) return profile.calls->argument(number);
  }
  std::vector<std::string> known = profile.back_end->registers;
  if (known.empty() || std::ranges::count(known, name) > 0) return Address::of_variable(name);
  known.insert(known.end(), profile.own_names.begin(), profile.own_names.end());
  known.insert(known.end(), {"base", "result", "arg1"});
  const std::string hint = suggestion(name, known);
  return bad_input(cat("there is no register '", excerpt(name, 60),
                       "', and nothing remembers that name", hint.ends_with('?') ? hint : ""));
}

MapContext context_of(Profile& profile) {
  MapContext context;
  context.pointer.width = static_cast<std::uint8_t>(profile.program().word_size);
  if (profile.program().big_endian) context.pointer.order = NumberType::Order::big;
  context.symbol = [&profile](const std::string& name) {
    const bool is_symbol = !name.starts_with('$') || profile.program().has(name);
    return is_symbol ? profile.symbols.address_of(name) : dollar_name(name.substr(1), profile);
  };
  if (profile.program().is_elf || profile.program().is_pe) {
    context.compile = [&profile](const std::string& text, const MapContext& within) {
      return compile_c(text, profile.symbols, within);
    };
  }
  profile.back_end->complete(context);
  return context;
}

// A function that is also inlined would be passed unseen, and ticks or calls would go missing.
void require_every_call(const JsonNode& node, Profile& profile) {
  const JsonNode name = node.is(JsonNode::Kind::object) ? node["c"] : node;
  if (!name.is(JsonNode::Kind::string)) return;
  const std::string spelling = name.string();
  const std::size_t file_end = spelling.find("'::");
  const absl::Status status = profile.symbols.require_not_inlined(
      file_end != std::string::npos ? spelling.substr(file_end + 3)
                                    : spelling.substr(spelling.find('!') + 1));
  if (!status.ok()) node.fail(message_of(status));
}

void read_exit_rule(const JsonNode& root, Profile& profile) {
  const JsonNode node = root["exit"];
  if (node.exists()) node.allow_only({"won", "lost"});
  for (const auto& [key, status] :
       {std::pair("won", GameStatus::won), std::pair("lost", GameStatus::lost)}) {
    for (const JsonNode& code : node[key].items()) {
      const bool is_new = profile.exit.statuses.emplace(code.integer(0, 255), status).second;
      if (!is_new) code.fail("this exit status is listed twice");
    }
  }
  // A program that plays by itself has no other way to finish.
  const bool is_played = root["commands"].exists() || profile.back_end->takes_input;
  if (!node.exists() && !is_played) profile.exit.statuses[0] = GameStatus::won;
  if (profile.exit.statuses.empty() || !profile.exit.functions.empty()) return;
  if (profile.calls) profile.exit.status = profile.calls->argument(1);
  for (const std::string& name : profile.back_end->exit_functions) {
    const absl::StatusOr<Address> function = profile.symbols.address_of(name);
    if (function.ok() && profile.calls) profile.exit.functions.push_back(*function);
  }
  if (!profile.exit.functions.empty()) return;
  profile.exit.statuses.clear();
  if (node.exists())
    node.fail(R"(this needs an x86 program with the symbol 'exit'; use a hook with "status")");
}

void read_run_control(const JsonNode& root, Profile& profile) {
  const MapContext& context = profile.values.context();
  for (const JsonNode& item : root["setup"].items()) {
    item.allow_only({"monitor", "run_to", "write"});
    SetupStep& step = profile.setup.emplace_back();
    step.monitor = item["monitor"].string_or("");
    if (item["run_to"].exists()) step.run_to = Address::read(item["run_to"], context);
    step.writes = Write::read_list(item["write"], profile.values);
  }
  // A back end may have a tick of its own, for a profile that names none.
  const JsonNode tick = profile.tick.empty() ? root["tick"].required() : root["tick"];
  const bool is_one = tick.exists() && !tick.is(JsonNode::Kind::array);
  for (const JsonNode& item : is_one ? std::vector{tick} : tick.items()) {
    require_every_call(item, profile);
    profile.tick.push_back(Address::read(item, context));
  }
  if (profile.tick.empty()) tick.fail("expected at least one address");
  for (const JsonNode& item : hook_nodes(root["hooks"])) {
    require_every_call(item["at"], profile);
    profile.hooks.push_back(Hook::read(item, profile.values, profile.calls.has_value()));
    profile.emits_events |= profile.hooks.back().emission.has_value();
  }
  read_exit_rule(root, profile);
  if (root["breakpoints"].exists()) root["breakpoints"].allow_only({"hardware", "kind"});
  profile.has_hardware_breakpoints = root["breakpoints"]["hardware"].boolean_or(false);
  profile.block_size = static_cast<std::size_t>(root["block_size"].integer_or(256, 1, 4096));
  if (!std::has_single_bit(profile.block_size)) root["block_size"].fail("expected a power of two");
  if (profile.back_end->can_copy) {
    profile.most_copies =
        static_cast<std::size_t>(root["copies"].integer_or(kDefaultCopies, 0, 4096));
  }
}

void write_hello(const JsonNode& root, Profile& profile) {
  Hello& hello = profile.hello;
  hello.engine = profile.back_end->engine;
  hello.game = root["game"].string_or("");
  hello.build = root["build"].string_or("unnamed");
  hello.scenarios = profile.scenarios.names();
  hello.scenario_files = profile.scenarios.scenario_files();
  hello.capabilities = {"reset", "step", "snapshot", "describe"};
  if (!profile.commands.listed().empty()) hello.capabilities.emplace_back("legal");
  if (profile.back_end->can_copy)
    hello.capabilities.insert(hello.capabilities.end(), {"save", "restore", "drop"});
  if (profile.back_end->has_screen) hello.capabilities.emplace_back("screenshot");
  profile.values.describe(hello);
  if (hello.whole_state && profile.commands.is_sampled()) {
    root["whole_state"].fail(R"(a search cannot be complete while an argument has a "sample")");
  }
  profile.info = profile.values.info();
  const auto hook_wins = [](const Hook& hook) { return hook.status == GameStatus::won; };
  const auto exit_wins = [](const auto& entry) { return entry.second == GameStatus::won; };
  if (std::ranges::any_of(profile.hooks, hook_wins) ||
      std::ranges::any_of(profile.exit.statuses, exit_wins)) {
    profile.info.has_goal = true;
  }
}

void check_editions(const JsonNode& root) {
  for (const JsonNode& edition : root["editions"].members()) {
    if (root["media"]["sha256"].json().find(json_string(edition.key())) == std::string::npos) {
      edition.fail(R"(expected one of the hashes in "media")");
    }
    for (const char* key : {"program", "debug", "libraries", "media", "variables", "editions"}) {
      if (edition[key].exists()) edition[key].fail("an edition cannot change this");
    }
  }
}

void read_body(const JsonNode& root, Profile& profile) {
  const Module& program = profile.program();
  if (program.is_x86) profile.calls = CallingConvention::of_linux(program.word_size);
  profile.launch = LaunchPlan::read(root);
  profile.back_end->read(root, profile);
  if (profile.launch.has_virtual_clock && program.interpreter.empty()) {
    root["clock"].fail(
        program.is_elf
            ? "the program is statically linked, so the virtual clock cannot be loaded into it; "
              "link it dynamically, or leave \"clock\" out and hook its time functions"
            : "the virtual clock needs a Linux \"program\"");
  }
  collect_own_names(root, profile);
  std::vector<std::string_view> keys = profile.back_end->own_keys;
  keys.insert(
      keys.end(),
      {"version",   "comment",     "game",        "build",      "program",   "debug",
       "libraries", "media",       "variables",   "parameters", "scenarios", "default_scenario",
       "start",     "environment", "files",       "clock",      "setup",     "tick",
       "hooks",     "exit",        "breakpoints", "block_size", "commands"});
  keys.insert(keys.end(), {"editions", "scenario_lists"});
  if (profile.back_end->can_copy) keys.emplace_back("copies");
  if (profile.back_end->takes_input) keys.emplace_back("input");
  profile.values = ValueMap::read(root, context_of(profile), keys);
  if (!profile.values.has_values()) root.fail(R"(expected at least one value in "values")");
  read_run_control(root, profile);
  std::optional<InputCommand> input;
  if (profile.back_end->takes_input) input = InputCommand::read(root["input"]);
  profile.commands = CommandMap::read(root["commands"], profile.values, input);
  write_hello(root, profile);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Profile>> Profile::load(std::unique_ptr<BackEnd> back_end,
                                                             const std::string& path,
                                                             const std::string& media) {
  LOCKSTEP_ASSIGN(JsonDocument document, load_layers(path));
  const auto profile = std::make_shared<Profile>();
  profile->back_end = std::move(back_end);
  LOCKSTEP_ASSIGN(const Variables variables, find_originals(document, path, media, *profile));
  if (document.root()["editions"].exists()) {
    check_editions(document.root());
    LOCKSTEP_TRY(document.status());
    LOCKSTEP_ASSIGN(document,
                    load_layers(path, media_hash_of(profile->hello).value_or(Digest{}).hex()));
  }
  profile->scenarios = Scenarios::read(document.root(), variables);
  read_body(document.root(), *profile);
  LOCKSTEP_TRY(document.status());
  profile->symbols.linked_libraries = nullptr;
  if ((profile->symbols.size() > 1 || profile->launch.has_virtual_clock) &&
      !profile->program().interpreter.empty()) {
    LOCKSTEP_ASSIGN(profile->loader, profile->symbols.loader());
  }
  for (const std::string& name : profile->scenarios.examples()) {
    LOCKSTEP_ASSIGN(Variables scenario, profile->scenarios.variables_of(name));
    scenario.insert({{"seed", "0"}, {"home", "/"}});
    LOCKSTEP_TRY(profile->launch.validate(scenario));
    LOCKSTEP_TRY(profile->back_end->validate(scenario));
  }
  return profile;
}

}  // namespace lockstep::target
