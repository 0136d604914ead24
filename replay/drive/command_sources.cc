#include <algorithm>
#include <memory>
#include <random>

#include "base/cat.h"
#include "oracle/protocol/command_file.h"
#include "replay/drive/described_commands.h"
#include "replay/drive/idle_commands.h"
#include "replay/recorder.h"

namespace lockstep {
namespace {

class RandomCommands {
 public:
  RandomCommands(std::uint64_t count, std::uint64_t seed, std::vector<Command> alphabet)
      : left_(count), generator_(seed), alphabet_(std::move(alphabet)) {}

  absl::StatusOr<std::optional<Command>> operator()(Session& session) {
    const bool was_refused = !candidates_.empty() && !session.reply().ok();
    if (was_refused && !alphabet_.empty()) {
      candidates_.erase(candidates_.begin() + static_cast<std::ptrdiff_t>(chosen_));
    } else if (left_ == 0 || session.reply().is_over()) {
      return std::nullopt;
    } else {
      --left_;
      LOCKSTEP_ASSIGN(candidates_, list_candidates(session));
    }
    if (candidates_.empty()) return std::nullopt;
    // The standard fixes this generator's output, but not what its distributions make of it.
    chosen_ = generator_() % candidates_.size();
    return candidates_[chosen_];
  }

 private:
  absl::StatusOr<std::vector<Command>> list_candidates(Session& session) {
    if (!alphabet_.empty()) return alphabet_;
    if (session.hello().can("sample")) return session.sample_legal(generator_());
    if (session.hello().can("legal")) return session.legal();
    return bad_input(
        cat(session.name(), ": it has no 'legal' request; list its commands with --alphabet FILE"));
  }

  std::uint64_t left_;
  std::mt19937_64 generator_;
  std::vector<Command> alphabet_;
  std::vector<Command> candidates_;
  std::size_t chosen_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Command>> described_commands(Session& session, const Start& start) {
  const Hello& hello = session.hello();
  if (hello.can("legal") || !hello.can("describe")) return std::vector<Command>();
  LOCKSTEP_TRY(session.reset(start));
  LOCKSTEP_ASSIGN(ScenarioInfo info, session.describe());
  return std::move(info.commands);
}

CommandSource listed_commands(std::span<const Command> commands) {
  return [commands](Session&) mutable -> absl::StatusOr<std::optional<Command>> {
    if (commands.empty()) return std::nullopt;
    return std::exchange(commands, commands.subspan(1)).front();
  };
}

absl::StatusOr<CommandSource> commands_in_file(const std::string& path) {
  LOCKSTEP_ASSIGN(CommandReader opened, CommandReader::open(path));
  return [reader = std::make_shared<CommandReader>(std::move(opened))](Session&) {
    return reader->next();
  };
}

CommandSource random_commands(std::uint64_t count, std::uint64_t seed,
                              std::vector<Command> alphabet) {
  return RandomCommands(count, seed, std::move(alphabet));
}

CommandSource idle_commands(const Reply& state, std::uint64_t count) {
  // A profile may name its own commands, whose arguments default to no input.
  const std::vector<std::string> names = names_in(state.legal);
  if (std::ranges::count(names, "wait") > 0) return random_commands(count, 0, {{"wait"}});
  if (!names.empty() && std::ranges::count(names, "press") == 0) {
    return random_commands(count, 0, {{names.front()}});
  }
  return random_commands(count, 0, {{"press", R"({"buttons":[],"ticks":1})"}});
}

CommandSource idle_until_the_end() {
  return [idle = std::optional<Command>()](
             Session& session) mutable -> absl::StatusOr<std::optional<Command>> {
    const Reply& reply = session.reply();
    if (!reply.ok())
      return bad_input("the runtime has no command that gives no input: " + reply.message);
    if (reply.is_over()) return std::nullopt;
    if (!idle) {
      LOCKSTEP_ASSIGN(idle, idle_commands(reply, 1)(session));
    }
    return idle;
  };
}

}  // namespace lockstep
