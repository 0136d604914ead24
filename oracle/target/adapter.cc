#include <algorithm>
#include <unordered_map>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/local_adapter.h"
#include "oracle/target/inspection.h"
#include "oracle/target/rewinder.h"

namespace lockstep::target {
namespace {

class TargetAdapter final : public LocalAdapter, public Inspectable {
 public:
  TargetAdapter(std::shared_ptr<const Profile> profile, std::chrono::milliseconds timeout)
      : profile_(std::move(profile)), program_(*profile_, timeout) {}

  absl::StatusOr<Hello> handshake() override { return profile_->hello; }
  absl::StatusOr<ScenarioInfo> describe() override { return profile_->info; }
  [[nodiscard]] std::vector<Caveat> caveats() const override {
    std::vector<Caveat> all = profile_->values.caveats();
    for (Caveat& caveat : program_.caveats()) all.push_back(std::move(caveat));
    return all;
  }

  [[nodiscard]] const Profile& profile() const override { return *profile_; }
  [[nodiscard]] Run* run() override { return program_.run(); }
  void on_start(std::function<absl::Status(Run&)> prepare) override {
    program_.on_start = std::move(prepare);
  }

  absl::StatusOr<std::vector<Command>> legal() override {
    if (profile_->commands.listed().empty()) return LocalAdapter::legal();
    LOCKSTEP_TRY(require_reset());
    std::vector<Command> listed = is_over() ? std::vector<Command>() : profile_->commands.listed();
    std::erase_if(listed, [this](const Command& command) { return !takes(command); });
    return listed;
  }

  absl::StatusOr<std::string> save() override {
    if (!profile_->back_end->can_copy) return LocalAdapter::save();
    LOCKSTEP_TRY(require_reset());
    LOCKSTEP_ASSIGN(std::shared_ptr<Moment> moment, program_.mark());
    std::string name = cat("copy-", ++saves_made_);
    saves_[name] = {std::move(moment), tick(), sha256(values_), commands_};
    return name;
  }

  absl::Status drop(const std::string& state) override {
    if (!profile_->back_end->can_copy) return LocalAdapter::drop(state);
    const auto save = saves_.extract(state);
    return save ? program_.release(save.mapped().moment) : absl::OkStatus();
  }

  absl::StatusOr<std::string> screenshot() override {
    if (!profile_->back_end->has_screen) return LocalAdapter::screenshot();
    LOCKSTEP_TRY(require_reset());
    return program_.screenshot();
  }

  absl::Status close() override {
    program_.close();
    return absl::OkStatus();
  }

 private:
  struct Save {
    std::shared_ptr<Moment> moment;
    Tick tick = 0;
    Digest values;
    std::vector<std::string> commands;
  };

  absl::Status on_reset(const Start& start, Reply& reply) override {
    absl::StatusOr<Variables> variables = profile_->scenarios.variables_of(start.scenario);
    if (!variables.ok()) {
      reply.refuse(
          absl::IsNotFound(variables.status()) ? refusal::kUnknownScenario : refusal::kBadRequest,
          message_of(variables.status()));
      return absl::OkStatus();
    }
    LOCKSTEP_ASSIGN(commands_, profile_->scenarios.commands_of(start.scenario));
    LOCKSTEP_TRY(program_.start(start, *std::move(variables), reply));
    return arrive(0, reply);
  }

  absl::Status on_step(const Command& command, Reply& reply) override {
    if (!takes(command)) {
      reply.refuse(refusal::kIllegalCommand,
                   cat("this scenario has no command '", excerpt(command.name, 60), "'",
                       suggestion(command.name, commands_)));
      return absl::OkStatus();
    }
    const std::optional<Action> action = profile_->commands.action_for(command, reply);
    if (!action) return absl::OkStatus();
    const absl::StatusOr<Tick> ticks = program_.play(*action, reply);
    if (!ticks.ok()) return at_place(cat("after tick ", tick()), ticks.status());
    return arrive(tick() + *ticks, reply);
  }

  absl::Status on_snapshot(Reply& reply) override {
    LOCKSTEP_TRY(program_.observe(reply));
    return arrive(tick(), reply);
  }

  absl::Status on_restore(const std::string& state, Reply& reply) override {
    if (!profile_->back_end->can_copy) return LocalAdapter::on_restore(state, reply);
    const auto found = saves_.find(state);
    if (found == saves_.end()) {
      reply.refuse(refusal::kBadRequest,
                   cat("this copy of the runtime has no save '", excerpt(state, 60), "'"));
      return absl::OkStatus();
    }
    const Save& save = found->second;
    commands_ = save.commands;
    // A way that was replayed in a copy may have gone wrong where the real program would not.
    for (const bool trusts_copies : {true, false}) {
      LOCKSTEP_TRY(program_.go_to(save.moment, trusts_copies));
      LOCKSTEP_TRY(program_.observe(reply));
      if (sha256(reply.values) == save.values) return arrive(save.tick, reply);
    }
    return runtime_failure(cat("the same commands did not lead to the saved state at tick ",
                               save.tick,
                               " again, so the program does not repeat; try \"clock\": "
                               "\"virtual\", and `lockstep check`"));
  }

  [[nodiscard]] bool takes(const Command& command) const {
    return commands_.empty() || std::ranges::count(commands_, command.name) > 0;
  }

  absl::Status arrive(Tick now, Reply& reply) {
    reply.tick = now;
    if (!commands_.empty() && !reply.is_over()) reply.legal = name_set_json(commands_);
    if (profile_->back_end->can_copy) values_ = reply.values;
    return absl::OkStatus();
  }

  std::shared_ptr<const Profile> profile_;
  Rewinder program_;
  std::unordered_map<std::string, Save> saves_;
  std::uint64_t saves_made_ = 0;
  std::string values_;
  std::vector<std::string> commands_;  // Those of the scenario, unless it takes all.
};

}  // namespace

absl::StatusOr<AdapterFactory> open_profile(std::unique_ptr<BackEnd> back_end,
                                            const std::string& path, const RuntimeOptions& options,
                                            RuntimeTraits& traits) {
  LOCKSTEP_ASSIGN(auto profile, Profile::load(std::move(back_end), path, options.media));
  // A target that is already running takes one connection.
  const bool is_started = !profile->launch.command.empty();
  traits = {.starts_process = is_started, .most_copies = is_started ? 0U : 1U, .file = path};
  return AdapterFactory([profile, timeout = options.timeout] {
    return std::unique_ptr<OracleAdapter>(std::make_unique<TargetAdapter>(profile, timeout));
  });
}

}  // namespace lockstep::target
