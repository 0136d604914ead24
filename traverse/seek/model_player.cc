#include <algorithm>
#include <bit>
#include <cstring>

#include "absl/container/flat_hash_map.h"
#include "base/cat.h"
#include "oracle/model/model.h"
#include "traverse/seek/player.h"
#include "traverse/space/model_space.h"

namespace lockstep::seek {
namespace {

class ModelPlayer final : public Player {
 public:
  ModelPlayer(const Model& model, const SearchQuery& query, CommandTable& commands)
      : model_(model), query_(query), commands_(commands), packed_(model.packed_size()) {}

  absl::Status go_to_entry() override {
    if (!entry_) {
      LOCKSTEP_ASSIGN(entry_, entry_state(model_, query_));
    }
    state_ = *entry_;
    return absl::OkStatus();
  }

  [[nodiscard]] bool can_restore(const Mark& mark) const override { return mark.copy != 0; }
  absl::Status restore(const Mark& mark) override {
    std::memcpy(state_.data(), mark.saved.data(), mark.saved.size());
    return absl::OkStatus();
  }
  absl::StatusOr<Mark> mark() override { return Mark{std::string(memory()), 1}; }

  absl::StatusOr<std::size_t> list(int refinement, std::uint64_t seed) override {
    if (refinement == LOCKSTEP_EXACT) return model_.sample(state_, seed, listed_).size();
    return model_.legal(state_, listed_, refinement).size();
  }

  Offer offer(std::size_t index) override {
    const Action& action = listed_[index];
    const Signature& signature = model_.description().commands[action.command];
    const Parameter* hold = nullptr;
    // A C game may leave the arguments that it does not have unset.
    ActionKey key{static_cast<std::int32_t>(action.command)};
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.type == Parameter::Type::hold) {
        hold = &parameter;
      } else {
        key[parameter.slot + 1] = action.args[parameter.slot];
      }
    }
    const auto [number, is_new] = numbers_.try_emplace(key);
    if (is_new) {
      Action single = action;
      single.hold = 1;
      number->second = commands_.add(
          {model_.description().command_for(single), hold != nullptr ? hold->name : "",
           hold != nullptr ? static_cast<std::uint32_t>(std::max(hold->high, 1)) : 1});
    }
    return {{number->second, action.hold}, hold != nullptr};
  }

  absl::StatusOr<std::uint32_t> play(Move move) override {
    if (move.command >= actions_.size() || !actions_[move.command]) [[unlikely]] {
      LOCKSTEP_TRY(learn_action(move.command));
    }
    std::uint32_t steps = 0;
    while (steps < move.hold && model_.execute(state_, *actions_[move.command]) != 0) ++steps;
    return steps;
  }

  absl::StatusOr<Stretch> play_watching(Move move, std::span<const Spot> spots) override {
    if (spots.empty()) return Player::play_watching(move, spots);
    const std::uint64_t before = digest_of(spots);
    LOCKSTEP_ASSIGN(std::uint32_t steps, play({move.command, 1}));
    if (steps == 0 || model_.has_reached() || model_.has_broken())
      return Stretch{steps, steps == 0};
    for (; steps < move.hold && digest_of(spots) == before; ++steps) {
      if (model_.execute(state_, *actions_[move.command]) == 0) return Stretch{steps, true};
    }
    return Stretch{steps};
  }

  Space::Inspection inspect() override {
    const GameStatus status = classify_state(model_, state_, query_.goal, marks_, broken_);
    return {status, marks_};
  }

  absl::StatusOr<std::string_view> values() override {
    LOCKSTEP_TRY(model_.values(state_, values_, true));
    return std::string_view(values_);
  }

  std::string_view bytes() override {
    model_.pack(state_, packed_.data());
    return as_text(packed_.data(), model_.key_size());
  }

  [[nodiscard]] std::string_view memory() const override {
    return {static_cast<const char*>(state_.data()), model_.state_size()};
  }

  [[nodiscard]] std::uint64_t coarse_key(int refinement) const override {
    return model_.coarse_key(state_, refinement);
  }

 private:
  using ActionKey = std::array<std::int32_t, LOCKSTEP_MAX_ARGUMENTS + 1>;

  // A change that this misses is seen at the end of the move.
  [[nodiscard]] std::uint64_t digest_of(std::span<const Spot> spots) const {
    const auto* const bytes = static_cast<const std::uint8_t*>(state_.data());
    std::uint64_t digest = 0;
    for (const Spot& spot : spots) {
      for (std::size_t at = 0; at < spot.width; ++at) {
        digest = std::rotl(digest, 7) ^ bytes[spot.offset + at];
      }
    }
    return digest;
  }

  absl::Status learn_action(std::uint32_t number) {
    const Command& command = commands_.at(number).command;
    Reply refused;
    actions_.resize(std::max<std::size_t>(actions_.size(), number + 1));
    actions_[number] = model_.description().action_for(command, refused);
    if (actions_[number]) return absl::OkStatus();
    return runtime_failure(cat("the game lists ", spelling_of(command),
                               ", which its description forbids: ", refused.message));
  }

  const Model& model_;
  const SearchQuery& query_;
  CommandTable& commands_;
  std::optional<ModelState> entry_;
  ModelState state_{model_.state_size()};
  std::vector<Action> listed_;
  absl::flat_hash_map<ActionKey, std::uint32_t> numbers_;
  std::vector<std::optional<Action>> actions_;
  std::vector<std::uint64_t> marks_;
  std::vector<std::uint64_t> broken_;
  std::vector<std::uint8_t> packed_;
  std::string values_;
};

}  // namespace

Game model_game(const Model& model, const SearchQuery& query) {
  return {[&](CommandTable& commands) -> std::unique_ptr<Player> {
            return std::make_unique<ModelPlayer>(model, query, commands);
          },
          model.description().refinements, model.description().unkeyed};
}

}  // namespace lockstep::seek
