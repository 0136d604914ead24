#include "oracle/target/gdb/open.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/local_adapter.h"
#include "oracle/target/gdb/remote_memory.h"
#include "oracle/target/profile.h"

namespace lockstep {
namespace gdb {
namespace {

constexpr std::chrono::seconds kLeavingTime{1};

// The original from one reset to the next.
class Original {
 public:
  Original(const Profile& profile, std::unique_ptr<Launched> launched, std::uint64_t seed,
           std::chrono::milliseconds timeout)
      : profile_(profile), launched_(std::move(launched)), seed_(seed), timeout_(timeout) {}
  Original(const Original&) = delete;

  // The stub ends its own child, which would otherwise be left for init to collect.
  ~Original() {
    if (has_failed_) return;
    target_.link().set_deadline(deadline_in(kLeavingTime));
    target_.leave(launched_->is_ours());
    if (launched_->is_ours()) launched_->channel().finish(deadline_in(kLeavingTime));
  }

  absl::Status run_to_first_tick() {
    renew_deadline();
    LOCKSTEP_TRY(target_.greet());
    const ElfSymbols& program = profile_.program;
    if (program.position_independent) {
      LOCKSTEP_ASSIGN(const std::uint64_t entry,
                      target_.entry_point(program.word_size, program.big_endian));
      memory_.set_symbol_base(entry - program.entry_point);
    }
    for (std::size_t at = 0; at < profile_.setup.size(); ++at) {
      LOCKSTEP_TRY(at_place(cat("/setup/", at), set_up(profile_.setup[at])));
    }
    LOCKSTEP_ASSIGN(tick_addresses_, resolve(profile_.tick));
    return at_place("on the way to the first tick", target_.run_to(tick_addresses_));
  }

  /// Returns the ticks that it took: fewer than the hold if the game ends.
  absl::StatusOr<Tick> play(const Action& action) {
    for (Tick ticks = 1;; ++ticks) {
      renew_deadline();
      LOCKSTEP_TRY(profile_.commands.write(action, seed_, memory_, registers_));
      LOCKSTEP_TRY(target_.run_to(tick_addresses_));
      if (ticks == action.hold) return ticks;
      LOCKSTEP_ASSIGN(const GameStatus status, profile_.values.status(memory_));
      if (status != GameStatus::running) return ticks;
    }
  }

  absl::Status observe(Reply& reply) {
    renew_deadline();
    snapshots_.forget();
    LOCKSTEP_TRY(profile_.values.observe(snapshots_, reply));
    reply.legal = reply.is_over() ? "[]" : profile_.commands.names();
    return absl::OkStatus();
  }

  absl::Status explain(const absl::Status& error) {
    has_failed_ |= is_runtime_failure(error) && launched_->is_ours();
    return launched_->explain(error);
  }

 private:
  void renew_deadline() { target_.link().set_deadline(deadline_in(timeout_)); }

  absl::StatusOr<std::vector<std::uint64_t>> resolve(std::span<const Address> addresses) {
    std::vector<std::uint64_t> places;
    for (const Address& address : addresses) {
      LOCKSTEP_ASSIGN(const std::optional<std::uint64_t> place, address.resolve(memory_));
      if (!place) return runtime_failure("a breakpoint's address leads through a null pointer");
      if (std::ranges::find(places, *place) == places.end()) places.push_back(*place);
    }
    return places;
  }

  absl::Status set_up(const SetupStep& step) {
    if (!step.monitor.empty()) LOCKSTEP_TRY(target_.monitor(step.monitor));
    if (step.run_to) {
      LOCKSTEP_ASSIGN(const std::vector<std::uint64_t> places, resolve({&*step.run_to, 1}));
      LOCKSTEP_TRY(target_.run_to(places));
    }
    for (const FixedWrite& fixed : step.writes) {
      LOCKSTEP_TRY(fixed.write(seed_, memory_, registers_));
    }
    return target_.link().ask_all({}).status();
  }

  const Profile& profile_;
  std::unique_ptr<Launched> launched_;
  std::uint64_t seed_;
  std::chrono::milliseconds timeout_;
  RemoteTarget target_{launched_->channel(), profile_.breakpoints};
  Registers registers_{target_};
  RemoteMemory memory_{target_};
  SnapshotMemory snapshots_{memory_, profile_.block_size};
  std::vector<std::uint64_t> tick_addresses_;
  bool has_failed_ = false;
};

class GdbAdapter final : public LocalAdapter {
 public:
  GdbAdapter(std::shared_ptr<const Profile> profile, std::chrono::milliseconds timeout)
      : profile_(std::move(profile)), timeout_(timeout) {}

  absl::StatusOr<Hello> handshake() override { return profile_->hello; }
  absl::StatusOr<ScenarioInfo> describe() override { return profile_->values.info(); }

  absl::StatusOr<std::vector<Command>> legal() override {
    if (profile_->commands.listed().empty()) return LocalAdapter::legal();
    LOCKSTEP_TRY(require_reset());
    return is_over() ? std::vector<Command>() : profile_->commands.listed();
  }

  absl::Status close() override {
    original_.reset();
    return absl::OkStatus();
  }

 private:
  absl::Status on_reset(const Start& start, Reply& reply) override {
    const std::vector<std::string>& names = profile_->hello.scenarios;
    const auto found =
        start.scenario.empty() ? names.begin() : std::ranges::find(names, start.scenario);
    if (found == names.end()) {
      reply.refuse(refusal::kUnknownScenario,
                   cat("no scenario '", start.scenario, "'", suggestion(start.scenario, names)));
      return absl::OkStatus();
    }
    original_.reset();
    Variables variables = profile_->scenarios[static_cast<std::size_t>(found - names.begin())];
    variables["seed"] = cat(start.seed);
    LOCKSTEP_ASSIGN(auto launched,
                    Launched::start(profile_->launch, std::move(variables), deadline_in(timeout_)));
    original_.emplace(*profile_, std::move(launched), start.seed, timeout_);
    LOCKSTEP_TRY(original_->explain(original_->run_to_first_tick()));
    return observe(0, reply);
  }

  absl::Status on_step(const Command& command, Reply& reply) override {
    const std::optional<Action> action = profile_->commands.action_for(command, reply);
    if (!action) return absl::OkStatus();
    if (!original_) return runtime_failure("the target is not running");
    const absl::StatusOr<Tick> ticks = original_->play(*action);
    LOCKSTEP_TRY(original_->explain(at_place(cat("after tick ", tick()), ticks.status())));
    return observe(tick() + *ticks, reply);
  }

  absl::Status on_snapshot(Reply& reply) override { return observe(tick(), reply); }

  absl::Status observe(Tick now, Reply& reply) {
    if (!original_) return runtime_failure("the target is not running");
    reply.tick = now;
    return original_->explain(original_->observe(reply));
  }

  std::shared_ptr<const Profile> profile_;
  std::chrono::milliseconds timeout_;
  std::optional<Original> original_;
};

}  // namespace
}  // namespace gdb

absl::StatusOr<AdapterFactory> open_gdb(const std::string& profile_path,
                                        const RuntimeOptions& options, RuntimeTraits& traits) {
  LOCKSTEP_ASSIGN(auto profile, gdb::Profile::load(profile_path, options.media));
  // A target that is already running takes one connection.
  const bool is_started = !profile->launch.command.empty();
  traits = {
      .starts_process = is_started, .most_copies = is_started ? 0U : 1U, .file = profile_path};
  return AdapterFactory([profile, timeout = options.timeout] {
    return std::unique_ptr<OracleAdapter>(std::make_unique<gdb::GdbAdapter>(profile, timeout));
  });
}

}  // namespace lockstep
