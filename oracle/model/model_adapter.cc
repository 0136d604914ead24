#include "oracle/model/model_adapter.h"

#include <algorithm>

#include "base/cat.h"
#include "base/line_reader.h"
#include "base/text_map.h"
#include "oracle/model/model_replies.h"
#include "oracle/model/model_save.h"
#include "oracle/model/reply_writer.h"

namespace lockstep {
namespace {

class ModelAdapter final : public ModelHandle {
 public:
  explicit ModelAdapter(std::shared_ptr<const CompiledGame> game) : game_(std::move(game)) {}

  absl::StatusOr<Hello> handshake() override {
    const GameDescription& game = game_->description();
    Hello hello{.engine = "lockstep",
                .build = game.build,
                .game = game.game,
                .capabilities = {"reset", "step", "snapshot", "legal", "save", "restore", "drop",
                                 "portable_save", "describe"},
                .scenarios = game.scenarios,
                .unkeyed = game.unkeyed,
                .content = game.info.content,
                .stages = game.info.stages,
                .whole_state = game.hidden.empty(),
                .whole_steps = true,
                .scenario_files = game.scenario_file_patterns};
    if (game_->samples_actions()) hello.capabilities.emplace_back("sample");
    if (game_->max_values_size() + kRoomBesideValues > kMaxLineBytes) {
      hello.max_line_bytes = game_->max_values_size() + kRoomBesideValues;
    }
    if (game_->media())
      hello.provenance = cat(R"({"media":)", game_->media()->provenance_json(), "}");
    if (game_->describes_scenarios()) LOCKSTEP_TRY(add_scenario_content(hello));
    return hello;
  }

  absl::StatusOr<std::vector<Command>> legal() override {
    LOCKSTEP_TRY(require_reset());
    std::vector<Command> commands;
    for (const Action& action : model_->legal(state_, room_)) {
      const std::string_view bytes(reinterpret_cast<const char*>(&action), sizeof action);
      const auto known = commands_.find(bytes);
      commands.push_back(
          known != commands_.end()
              ? known->second
              : remember(commands_, std::string(bytes), model_->description().command_for(action)));
    }
    return commands;
  }

  absl::StatusOr<std::vector<Command>> sample_legal(std::uint64_t seed) override {
    LOCKSTEP_TRY(require_reset());
    std::vector<Command> commands;
    for (const Action& action : model_->sample(state_, seed, room_)) {
      commands.push_back(model_->description().command_for(action));
    }
    return commands;
  }

  absl::StatusOr<std::string> save() override {
    LOCKSTEP_TRY(require_reset());
    return encode_save(*model_, state_, tick());
  }

  absl::Status drop(const std::string& /*state*/) override { return absl::OkStatus(); }

  absl::StatusOr<ScenarioInfo> describe() override {
    LOCKSTEP_TRY(require_reset());
    ScenarioInfo info = model_->description().info;
    info.commands = model_->description().sample_commands();
    return info;
  }

  [[nodiscard]] const Model& model() const override { return *model_; }
  [[nodiscard]] ModelState& state() override { return state_; }

 private:
  static constexpr std::size_t kMaxRemembered = 1 << 14;
  static constexpr std::size_t kRoomBesideValues = std::size_t{8} << 20;

  template <class Value>
  static const Value& remember(TextMap<Value>& cache, const std::string& key, Value value) {
    if (cache.size() >= kMaxRemembered) cache.clear();
    return cache.insert_or_assign(key, std::move(value)).first->second;
  }

  // A hello speaks for all the described scenarios at once. Listed ones are not loaded for it.
  absl::Status add_scenario_content(Hello& hello) const {
    for (const std::string& scenario : game_->described_scenarios()) {
      LOCKSTEP_ASSIGN(const std::shared_ptr<const Model> model, game_->load(scenario));
      const ScenarioInfo& info = model->description().info;
      if (hello.stages.empty()) hello.stages = info.stages;
      for (const std::string& id : info.content) {
        if (std::count(hello.content.begin(), hello.content.end(), id) == 0) {
          hello.content.push_back(id);
        }
      }
    }
    return absl::OkStatus();
  }

  void use_model(std::shared_ptr<const Model> model) {
    model_ = std::move(model);
    const GameDescription& game = model_->description();
    writer_.emplace(*model_);
    actions_.assign(game.commands.size(), {});
    commands_.clear();
  }

  absl::Status on_reset(const Start& start, Reply& reply) override {
    absl::StatusOr<std::shared_ptr<const Model>> model = game_->load(start.scenario);
    if (!model.ok()) {
      reply.refuse(refusal::kUnknownScenario, message_of(model.status()));
      return absl::OkStatus();
    }
    if (*model != model_) use_model(*std::move(model));
    state_ = model_->reset(start.seed);
    return fill(0, reply);
  }

  const Action* action_for(const Command& command, Reply& refused) {
    const GameDescription& game = model_->description();
    const auto signature = std::ranges::find(game.commands, command.name, &Signature::name);
    const auto index = static_cast<std::size_t>(signature - game.commands.begin());
    if (index < actions_.size()) {
      const auto known = actions_[index].find(command.args);
      if (known != actions_[index].end()) return &known->second;
    }
    const std::optional<Action> action = game.action_for(command, refused);
    return action ? &remember(actions_[index], command.args, *action) : nullptr;
  }

  absl::Status on_step(const Command& command, Reply& reply) override {
    const Action* action = action_for(command, reply);
    if (action == nullptr) return absl::OkStatus();
    const Tick ticks = play_action(*model_, state_, *action, reply.events);
    if (ticks == 0) {
      reply.refuse(refusal::kIllegalCommand,
                   cat(command.name, " ", command.args, " is not legal now"));
      return absl::OkStatus();
    }
    return fill(tick() + ticks, reply);
  }

  absl::Status on_snapshot(Reply& reply) override { return fill(tick(), reply); }

  absl::Status on_restore(const std::string& text, Reply& reply) override {
    absl::StatusOr<ModelSave> saved = decode_save(*model_, text);
    if (!saved.ok()) {
      reply.refuse(refusal::kBadRequest, message_of(saved.status()));
      return absl::OkStatus();
    }
    state_ = std::move(saved->state);
    return fill(saved->tick, reply);
  }

  absl::Status fill(Tick now, Reply& reply) {
    reply.tick = now;
    LOCKSTEP_TRY(writer_->describe(state_, reply));
    // Hashing comes last because it is slower straight after the values are written.
    reply.hash = sha256(reply.values);
    return absl::OkStatus();
  }

  std::shared_ptr<const CompiledGame> game_;
  std::shared_ptr<const Model> model_;
  ModelState state_;
  std::vector<Action> room_;
  std::optional<ReplyWriter> writer_;
  std::vector<TextMap<Action>> actions_;  // For each described command, by its arguments.
  TextMap<Command> commands_;             // By the action's bytes.
};

}  // namespace

ModelHandle* ModelHandle::of(Session& session) {
  const bool is_plain = session.dropped_here_.empty();
  return is_plain ? dynamic_cast<ModelHandle*>(session.adapter_.get()) : nullptr;
}

absl::Status ModelHandle::move_on(Session& session, std::uint64_t sequence, Tick tick) {
  skip_to(sequence, tick);
  session.sequence_ = sequence;
  session.tick_ = tick;
  return session.snapshot();
}

std::unique_ptr<OracleAdapter> make_model_adapter(std::shared_ptr<const CompiledGame> game) {
  return std::make_unique<ModelAdapter>(std::move(game));
}

}  // namespace lockstep
