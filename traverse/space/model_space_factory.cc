#include <algorithm>

#include "base/os/workers.h"
#include "canonical/file_hash.h"
#include "oracle/identity.h"
#include "oracle/model/compiled_game.h"
#include "traverse/search/checkpoint.h"
#include "traverse/space/model_space.h"
#include "traverse/space/space_factory.h"

namespace lockstep {
namespace {

class ModelSpaceFactory final : public SpaceFactory {
 public:
  ModelSpaceFactory(std::shared_ptr<const Model> model, unsigned threads)
      : whole_(model), model_(std::move(model)), threads_(threads) {}

  // Records then hold only what is in use, with some room to grow.
  void narrow_records() {
    if (!whole_->has_used_form() || whole_->packed_size() < kLeastSizeToNarrow) return;
    const Model::UsedForm first = whole_->pack_used(whole_->reset(start.seed));
    fit_records({first.key.size(), first.unkeyed.size()});
  }

  bool widen_records() override {
    const std::optional<lockstep_used_size> needed = model_->outgrown();
    if (needed) fit_records(*needed);
    return needed.has_value();
  }

  [[nodiscard]] MemoryNeeds needs(int refinement) const override {
    return {.threads = threads_,
            .record_size = model_record_size(*model_, refinement),
            .state_size = model_->state_size(),
            .max_actions = successors_at_once(*model_)};
  }

  absl::StatusOr<std::unique_ptr<Space>> space(SearchContext& context, const SearchQuery& query,
                                               int refinement) override {
    return model_space(*model_, query, refinement, context.pool.workers());
  }

  [[nodiscard]] seek::Game seekable(const SearchQuery& query) override {
    return seek::model_game(*whole_, query);
  }

  absl::Status probe(const Runtime& runtime, bool tests_legal) override {
    return tests_legal ? check_legal_lists(runtime, start, true) : absl::OkStatus();
  }

  [[nodiscard]] std::vector<Command> shortened(std::vector<Command> commands) const override {
    const GameDescription& game = model_->description();
    std::vector<Action> actions;
    for (const Command& command : commands) {
      Reply refused;
      const std::optional<Action> action = game.action_for(command, refused);
      if (!action) return commands;
      if (!actions.empty() && same_action(actions.back(), *action) &&
          std::int64_t{actions.back().hold} + action->hold <= longest_hold(*action)) {
        actions.back().hold += action->hold;
      } else {
        actions.push_back(*action);
      }
    }
    commands.clear();
    for (const Action& action : actions) commands.push_back(game.command_for(action));
    return commands;
  }

 private:
  // Compression makes spare capacity free in memory, and below this it costs little time too.
  static constexpr std::size_t kLeastSizeToNarrow = 32 << 10;

  void fit_records(lockstep_used_size needed) {
    const auto grow = [](std::size_t& room, std::size_t size, std::size_t most) {
      if (size > room) room = std::min(most, std::max(size + size / 2 + 16, 2 * room));
    };
    grow(room_.key, std::max<std::size_t>(needed.key, 1), whole_->key_size());
    grow(room_.unkeyed, needed.unkeyed, whole_->packed_size() - whole_->key_size());
    // The whole form is quicker to work on, and never needs a second search.
    model_ = 2 * (room_.key + room_.unkeyed) > whole_->packed_size()
                 ? whole_
                 : Model::narrowed(whole_, whole_->reset(start.seed), room_);
  }

  [[nodiscard]] std::int64_t longest_hold(const Action& action) const {
    const auto& parameters = model_->description().commands[action.command].parameters;
    const auto hold = std::ranges::find(parameters, Parameter::Type::hold, &Parameter::type);
    return hold == parameters.end() ? 1 : hold->high;
  }

  std::shared_ptr<const Model> whole_;
  std::shared_ptr<const Model> model_;
  lockstep_used_size room_{};
  unsigned threads_;
};

// A campaign is looked for among the described scenarios unless one is named.
absl::StatusOr<std::string> choose_scenario(const CompiledGame& game,
                                            const TraversalOptions& options) {
  const std::vector<std::string>& scenarios = game.description().scenarios;
  if (!options.start.scenario.empty() || scenarios.empty()) return options.start.scenario;
  if (options.campaign) {
    for (const std::string& scenario : scenarios) {
      LOCKSTEP_ASSIGN(const auto model, game.load(scenario));
      if (!model->description().info.stages.empty()) return scenario;
    }
  }
  return scenarios.front();
}

}  // namespace

absl::StatusOr<std::unique_ptr<SpaceFactory>> SpaceFactory::open_compiled(
    const Runtime& runtime, const TraversalOptions& options) {
  if (!options.alphabet.empty()) {
    return bad_input("--alphabet is for external runtimes: a model lists its own commands");
  }
  CodeIdentity loaded;
  if (!options.work_dir.empty()) {
    LOCKSTEP_ASSIGN(loaded, code_identity(runtime, options.start));
  }
  const CompiledGame& game = *runtime.compiled();
  LOCKSTEP_ASSIGN(const std::string scenario, choose_scenario(game, options));
  LOCKSTEP_ASSIGN(const auto model, game.load(scenario));
  const unsigned sharers =
      options.cluster == nullptr ? 1 : options.cluster->ranks_on_this_machine();
  const unsigned threads =
      options.threads != 0 ? options.threads : std::max(1U, available_processors() / sharers);
  auto factory = std::make_unique<ModelSpaceFactory>(model, threads);
  factory->start = {scenario, options.start.seed};
  factory->info = model->description().info;
  factory->refinements = model->description().refinements;
  factory->key = "state";
  if (model->samples_actions()) factory->never_complete_because = "sampled";
  // Checkpoints and other ranks rely on one size of record.
  if (!options.seek && options.work_dir.empty() &&
      (options.cluster == nullptr || options.cluster->size() == 1)) {
    factory->narrow_records();
  }
  if (!options.work_dir.empty()) {
    LOCKSTEP_ASSIGN(const Digest code, sha256_of_file(game.code_path()));
    factory->identity = {{"model build", code.hex()}, {"scenario data", model->identity().hex()}};
    factory->identity[kLoadedCodeSetting] = loaded.digest;
  }
  return std::unique_ptr<SpaceFactory>(std::move(factory));
}

}  // namespace lockstep
