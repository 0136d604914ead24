#include "traverse/space/model_audit.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <random>
#include <unordered_map>

#include "base/cat.h"
#include "base/os/call_guard.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::size_t kUnkeyedAuditSteps = 200'000;
constexpr std::chrono::seconds kUnkeyedAuditTime{2};

absl::Status fault_in_state(const Model& model, const ModelState& state, const Action* action,
                            std::string_view fault) {
  std::string values;
  LOCKSTEP_TRY(model.values(state, values, true));
  std::string text = cat(model.description().game, ": ", fault);
  if (action != nullptr) {
    const Command command = model.description().command_for(*action);
    text += cat("\n  command: ", command.name, " ", command.args);
  }
  return runtime_failure(cat(text, "\n  state: ", excerpt(values, 4000)));
}

class UnkeyedAudit {
 public:
  UnkeyedAudit(const Model& model, std::optional<std::uint32_t> goal)
      : model_(model), goal_(goal), packed_(model.packed_size()) {}

  std::optional<HiddenState> run(const ModelState& entry) {
    // Short walks meet by different ways, and long ones let a counter run up.
    constexpr std::size_t kLengths[] = {16, 64, 16, 256, 16, 64, 4096};
    for (std::size_t walk = 0; has_budget(); ++walk) {
      const std::size_t length = walk == 20 ? 20'000 : kLengths[walk % std::size(kLengths)];
      if (auto found = walk_from(entry, length, walk % 3 * 7 + 1)) return found;
    }
    return std::nullopt;
  }

 private:
  struct Visit {
    std::size_t future;
    std::size_t walk_begin;
    std::size_t walk_end;
  };

  [[nodiscard]] bool has_budget() const {
    return steps_ < kUnkeyedAuditSteps && std::chrono::steady_clock::now() < end_;
  }

  // An action is kept for `persistence` steps on average.
  std::optional<HiddenState> walk_from(ModelState state, std::size_t length,
                                       std::size_t persistence) {
    const std::size_t begin = taken_.size();
    std::size_t choice = random_();
    for (std::size_t step = 0; step < length && has_budget(); ++step) {
      const std::span<const Action> actions = look_ahead(state);
      const Visit visit{std::hash<std::string>()(future_), begin, taken_.size()};
      const Visit& first = visits_.try_emplace(key_hash(state), visit).first->second;
      if (first.future != visit.future) return HiddenState{path_to(first), path_to(visit)};
      if (actions.empty()) break;
      if (random_() % persistence == 0) choice = random_();
      model_.execute(state, taken_.emplace_back(actions[choice % actions.size()]));
    }
    return std::nullopt;
  }

  // Sets future_ to all that the search reads from the state.
  std::span<const Action> look_ahead(const ModelState& state) {
    const auto add = [&](const auto& value) {
      future_.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    ++steps_;
    future_.clear();
    add(model_.status(state));
    model_.broken(state, words_);
    std::ranges::for_each(words_, add);
    model_.reached(state, words_);
    std::ranges::for_each(words_, add);
    if (goal_ && has_mark(words_, *goal_)) return {};
    const std::span<const Action> actions = model_.legal(state, room_);
    for (const Action& action : actions) {
      next_ = state;
      add(model_.execute(next_, action) != 0);
      add(action.command);
      add(action.hold);
      // A C game may leave the arguments that it does not have unset.
      for (const Parameter& parameter : model_.description().commands[action.command].parameters) {
        if (parameter.type != Parameter::Type::hold) add(action.args[parameter.slot]);
      }
      add(key_hash(next_));
    }
    steps_ += actions.size();
    return actions;
  }

  std::size_t key_hash(const ModelState& state) {
    model_.pack(state, packed_.data());
    return std::hash<std::string_view>()(as_text(packed_.data(), model_.key_size()));
  }

  [[nodiscard]] std::vector<Command> path_to(const Visit& visit) const {
    std::vector<Command> commands;
    commands.reserve(visit.walk_end - visit.walk_begin);
    for (std::size_t at = visit.walk_begin; at < visit.walk_end; ++at) {
      commands.push_back(model_.description().command_for(taken_[at]));
    }
    return commands;
  }

  const Model& model_;
  std::optional<std::uint32_t> goal_;
  std::chrono::steady_clock::time_point end_ = std::chrono::steady_clock::now() + kUnkeyedAuditTime;
  std::mt19937_64 random_;
  std::size_t steps_ = 0;
  std::vector<Action> taken_;
  std::unordered_map<std::size_t, Visit> visits_;
  std::vector<std::uint8_t> packed_;
  std::vector<std::uint64_t> words_;
  std::vector<Action> room_;
  ModelState next_;
  std::string future_;
};

}  // namespace

absl::StatusOr<std::size_t> audit_expansion(const Model& model, const std::uint8_t* parents,
                                            std::size_t parent, int refinement,
                                            const lockstep_successors* batch) {
  const std::size_t size = model.packed_size();
  std::size_t event_types = model.description().events.size();
  const lockstep_event_sink events{
      &event_types, [](void* types, const Event* event) {
        if (event->type < *static_cast<std::size_t*>(types)) return;
        fail_guarded_call("emitted an event that it has not described");
      }};
  ModelState state;
  model.unpack_own(parents + parent * size, state);
  std::vector<Action> room;
  const std::span<const Action> actions = model.legal(state, room, refinement);
  std::span<const std::uint32_t> given;
  if (batch != nullptr) {
    given = std::ranges::equal_range(std::span(batch->parents, batch->count), parent);
  }
  ModelState next;
  std::vector<std::uint8_t> packed(size);
  for (std::size_t choice = 0; choice < actions.size(); ++choice) {
    next = state;
    if (model.execute(next, actions[choice], &events) == 0) {
      return fault_in_state(model, state, &actions[choice],
                            "the game refuses a command that it listed as legal");
    }
    if (batch == nullptr || choice >= given.size()) continue;
    const auto at = static_cast<std::size_t>(&given[choice] - batch->parents);
    model.pack(next, packed.data());
    if (batch->choices[at] != choice ||
        std::memcmp(packed.data(), batch->packed + at * size, size) != 0 ||
        batch->statuses[at] != static_cast<std::uint8_t>(model.status(next))) {
      return fault_in_state(model, state, &actions[choice],
                            "a command gave one successor in a batch (expand) and another alone");
    }
  }
  if (batch == nullptr || given.size() == actions.size()) return actions.size();
  return fault_in_state(model, state, nullptr,
                        cat("expand gives ", counted(given.size(), "successor"), " for ",
                            counted(actions.size(), "legal action")));
}

std::optional<HiddenState> find_unkeyed_influence(const Model& model, const ModelState& entry,
                                                  std::optional<std::uint32_t> goal) {
  if (model.key_size() == model.packed_size()) return std::nullopt;
  return UnkeyedAudit(model, goal).run(entry);
}

}  // namespace lockstep
