#include "oracle/libretro/host.h"

#include <chrono>
#include <cstdlib>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/host.h"
#include "base/text.h"
#include "oracle/clock/virtual_clock.h"
#include "oracle/libretro/player.h"
#include "oracle/local_adapter.h"
#include "oracle/protocol/server.h"

namespace lockstep {
namespace {

constexpr int kRequestDescriptor = 3;
constexpr int kReplyDescriptor = 4;
constexpr auto kSignOfLifeInterval = std::chrono::milliseconds(20);

class CoreAdapter final : public LocalAdapter {
 public:
  explicit CoreAdapter(HostOptions options)
      : options_(std::move(options)), caveats_(absolute_path(options_.folder)) {}

  absl::StatusOr<Hello> handshake() override {
    if (player_ == nullptr) LOCKSTEP_TRY(load());
    const LibretroProfile& profile = setup_.profile;
    Hello hello;
    hello.engine = "libretro";
    hello.build = profile.build.empty() ? cat(core_->name(), " ", core_->version()) : profile.build;
    hello.game = profile.game;
    hello.capabilities = {"reset", "step", "snapshot", "describe", "screenshot"};
    if (profile.pads.can_list()) hello.capabilities.emplace_back("legal");
    if (core_->can_save()) {
      hello.capabilities.insert(hello.capabilities.end(), {"save", "restore", "drop"});
      if (core_->has_portable_states()) hello.capabilities.emplace_back("portable_save");
    }
    hello.scenarios = scenario_names();
    hello.provenance = setup_.provenance();
    profile.map.describe(hello);
    return hello;
  }

  absl::StatusOr<std::vector<Command>> legal() override {
    LOCKSTEP_TRY(require_reset());
    if (!setup_.profile.pads.can_list()) return OracleAdapter::legal();
    if (const std::vector<std::string> names = setup_.profile.pads.unlisted(); !names.empty()) {
      caveats_.set("unlisted", Caveat::Kind::skipped,
                   cat("its legal commands do not use ", join(names, ", "),
                       R"(; list what to try under "axes" or "keyboard")"));
    }
    return is_over() ? std::vector<Command>() : setup_.profile.pads.combinations();
  }

  absl::StatusOr<std::string> save() override {
    LOCKSTEP_TRY(require_reset());
    LOCKSTEP_ASSIGN(const SavedRun run, player_->save());
    return encode_saved_run(run, identity_);
  }

  absl::Status drop(const std::string& /*state*/) override { return absl::OkStatus(); }

  absl::StatusOr<ScenarioInfo> describe() override { return setup_.profile.map.info(); }

  absl::StatusOr<std::string> screenshot() override {
    LOCKSTEP_TRY(require_reset());
    return player_->screen().png();
  }

 private:
  absl::Status load() {
    LOCKSTEP_ASSIGN(setup_, LibretroSetup::load(options_.profile, options_.media));
    identity_ = cat(setup_.core_hash.hex(), setup_.media.hash.hex());
    for (const auto& [name, file] : setup_.media_files) identity_ += file.hash.hex();
    if (!options_.frame_log.empty()) {
      LOCKSTEP_ASSIGN(log_, FrameLog::create(options_.frame_log));
    }
    // Whatever the core reads or writes on its own, it finds only the empty folder.
    const std::string folder = absolute_path(options_.folder);
    LOCKSTEP_TRY(move_home_to(folder));
    LOCKSTEP_ASSIGN(core_, Core::load(setup_, folder, caveats_));
    if (!core_->has_portable_states()) identity_ += folder;
    if (setup_.profile.tick.kind == TickRule::Kind::pad_read && !core_->can_save()) {
      caveats_.set("pad_read", Caveat::Kind::assumed,
                   "the core cannot save, so a frame counts as a tick if the core asks for input");
    }
    player_ = std::make_unique<Player>(*core_, setup_.profile, log_ ? &*log_ : nullptr,
                                       [this] { show_life(); });
    return absl::OkStatus();
  }

  [[nodiscard]] std::vector<std::string> scenario_names() const {
    std::vector<std::string> names;
    names.reserve(setup_.profile.scenarios.size());
    for (const LibretroScenario& scenario : setup_.profile.scenarios)
      names.push_back(scenario.name);
    return names;
  }

  void show_life() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_sign_ < kSignOfLifeInterval) return;
    last_sign_ = now;
    if (!write_all(kReplyDescriptor, "\n", "the parent").ok()) std::_Exit(EXIT_FAILURE);
  }

  // What fails this early is a mistake in the profile, so it is refused and is not a crash.
  absl::Status on_reset(const Start& start, Reply& reply) override {
    if (player_ == nullptr || has_run_) return bad_input("a core's process serves one run");
    const LibretroScenario from_file{.name = start.scenario, .state_path = start.scenario};
    const LibretroScenario* scenario =
        is_scenario_file(start.scenario) ? &from_file : setup_.profile.scenario(start.scenario);
    if (scenario == nullptr) {
      reply.refuse(refusal::kUnknownScenario,
                   cat("unknown scenario '", excerpt(start.scenario, 80), "'",
                       suggestion(start.scenario, scenario_names())));
      return absl::OkStatus();
    }
    has_run_ = true;
    if (const absl::Status status = begin(*scenario, start.seed, reply); !status.ok()) {
      reply.clear();
      reply.refuse(refusal::kBadRequest, message_of(status));
    }
    return absl::OkStatus();
  }

  absl::Status begin(const LibretroScenario& scenario, std::uint64_t seed, Reply& reply) {
    if (is_scenario_file(scenario.name)) {
      LOCKSTEP_ASSIGN(setup_.start_states[scenario.name].bytes, read_scenario_state(scenario.name));
    }
    if (!scenario.state_path.empty()) {
      const std::string& state = setup_.start_states.at(scenario.name).bytes;
      LOCKSTEP_TRY(at_place(scenario.state_path, core_->load_start_state(state)));
    }
    LOCKSTEP_TRY(player_->begin(scenario, seed));
    return on_snapshot(reply);
  }

  absl::Status on_step(const Command& command, Reply& reply) override {
    last_sign_ = std::chrono::steady_clock::now();
    if (command != last_command_ || !last_press_) {
      last_command_ = command;
      last_press_ = setup_.profile.pads.parse(command, reply);
    }
    if (!last_press_) return absl::OkStatus();
    if (const std::string fault = core_->ports().fault_in(last_press_->input); !fault.empty()) {
      reply.refuse(refusal::kBadRequest, fault);
      return absl::OkStatus();
    }
    LOCKSTEP_TRY(player_->press(*last_press_));
    return on_snapshot(reply);
  }

  absl::Status on_snapshot(Reply& reply) override {
    reply.tick = player_->tick();
    LOCKSTEP_TRY(setup_.profile.map.observe(core_->memory(), reply));
    if (options_.whole_memory) reply.values = core_->memory().dump();
    reply.legal = reply.is_over() ? "[]" : R"(["press"])";
    return absl::OkStatus();
  }

  absl::Status on_restore(const std::string& state, Reply& reply) override {
    std::optional<SavedRun> run = decode_saved_run(state, identity_);
    if (log_) return bad_input("a run that restores a saved state cannot be a movie");
    if (!run) {
      reply.refuse(refusal::kBadRequest, "this is not a state saved from this core and game");
      return absl::OkStatus();
    }
    LOCKSTEP_TRY(player_->restore(*std::move(run)));
    return on_snapshot(reply);
  }

  HostOptions options_;
  CaveatFile caveats_;
  LibretroSetup setup_;
  std::string identity_;
  std::optional<FrameLog> log_;
  Core* core_ = nullptr;
  std::unique_ptr<Player> player_;
  bool has_run_ = false;
  Command last_command_;
  std::optional<Press> last_press_;
  std::chrono::steady_clock::time_point last_sign_;
};

}  // namespace

absl::Status run_libretro_host(const HostOptions& options) {
  VirtualTime::use_real_clock();
  // It stays to the end of the process, since a core may call back from its own destructors.
  static CoreAdapter* const adapter = new CoreAdapter(options);
  return serve(*adapter, kRequestDescriptor, kReplyDescriptor);
}

}  // namespace lockstep
