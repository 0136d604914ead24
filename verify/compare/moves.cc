#include "verify/compare/moves.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/check.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "canonical/canonical_json.h"
#include "canonical/diff.h"
#include "oracle/model/compiled_game.h"

namespace lockstep::compare {
namespace {

constexpr std::uint32_t kLongestPadHold = 10'000;

}  // namespace

std::string with_argument(const std::string& args, std::string_view name, const std::string& json) {
  const absl::StatusOr<JsonDocument> document = JsonDocument::parse(args, "args");
  LOCKSTEP_CHECK(document.ok());
  JsonWriter writer;
  writer.begin_object();
  for (const JsonNode& member : document->root().members()) {
    if (member.key() != name) writer.key(member.key()).raw(member.json());
  }
  if (!json.empty()) writer.key(name).raw(json);
  return canonical_json(writer.end_object().text()).value();
}

std::uint64_t steps_in(PathView path) {
  std::uint64_t steps = 0;
  for (const Move& move : path) steps += move.hold;
  return steps;
}

void append_steps(Path& path, PathView moves, std::uint64_t steps) {
  for (Move move : moves) {
    if (steps == 0) return;
    move.hold = static_cast<std::uint32_t>(std::min<std::uint64_t>(move.hold, steps));
    steps -= move.hold;
    path.push_back(move);
  }
}

void append_step(Path& path, const Command* command) {
  if (!path.empty() && path.back().command == command) {
    ++path.back().hold;
  } else {
    path.push_back({command, 1});
  }
}

CommandPool::CommandPool(const Runtime& model, const Runtime& oracle) {
  for (const CompiledGame* game : {model.compiled(), oracle.compiled()}) {
    if (game == nullptr) continue;
    for (const Signature& command : game->description().commands) {
      Hold& hold = declared_holds_[command.name];
      for (const Parameter& parameter : command.parameters) {
        if (parameter.type != Parameter::Type::hold) continue;
        hold = {parameter.name, static_cast<std::uint32_t>(std::max(parameter.high, 1))};
      }
    }
  }
}

std::string_view CommandPool::hold_argument(const Command& command) const {
  const bool is_press = command.name == "press";
  if (is_press && field_at(command.args, "/frames")) return {};
  const auto declared = declared_holds_.find(command.name);
  if (declared != declared_holds_.end()) return declared->second.argument;
  return is_press && field_at(command.args, "/buttons") ? "ticks" : "";
}

std::uint32_t CommandPool::longest_hold(const Command& command) const {
  if (!can_hold(command)) return 1;
  const auto declared = declared_holds_.find(command.name);
  return declared == declared_holds_.end() ? kLongestPadHold : declared->second.longest;
}

std::pair<Command, std::uint32_t> CommandPool::without_hold(const Command& command) const {
  const std::string_view name = hold_argument(command);
  if (name.empty()) return {command, 1};
  std::string pointer;
  append_pointer_token(pointer, name);
  const std::string text(field_at(command.args, pointer).value_or(""));
  std::uint32_t hold = 0;
  if (!absl::SimpleAtoi(text, &hold) || hold == 0) return {command, 1};
  return {{command.name, with_argument(command.args, name, "")}, hold};
}

Move CommandPool::move_for(const Command& command) {
  const std::lock_guard lock(mutex_);
  Move& move = moves_[{command.name, command.args}];
  if (move.command == nullptr) {
    const auto [single, hold] = without_hold(command);
    move = {&commands_.try_emplace({single.name, single.args}, single).first->second, hold};
  }
  return move;
}

Path CommandPool::regrouped(PathView path, bool with_holds) const {
  Path result;
  for (const Move& move : path) {
    const std::uint32_t longest = with_holds ? longest_hold(*move.command) : 1;
    for (std::uint32_t step = 0; step < move.hold; ++step) {
      if (!result.empty() && result.back().hold < longest) {
        append_step(result, move.command);
      } else {
        result.push_back({move.command, 1});
      }
    }
  }
  return result;
}

std::vector<Command> CommandPool::commands_for(PathView path) const {
  std::vector<Command> commands;
  for (const Move& move : path) {
    Command& command = commands.emplace_back(*move.command);
    if (move.hold == 1) continue;
    command.args = with_argument(command.args, hold_argument(command), cat(move.hold));
  }
  return commands;
}

}  // namespace lockstep::compare
