#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/target/loaded_modules.h"
#include "oracle/target/profile.h"

namespace lockstep::target {

/// A profile's program from one start to its end: it sets up, plays ticks and runs the hooks. As a
/// Memory it is the program's, with the profile's names. Use it within Debuggee::perform.
class Run final : public Machine {
 public:
  /// A call whose return some hook awaits.
  struct OpenCall {
    std::size_t hook = 0;
    std::uint64_t return_address = 0;
    std::uint64_t stack = 0;
  };
  /// All that Lockstep holds beside the program. It goes with a copy of the program.
  struct State {
    LoadedModules modules;
    std::map<std::string, std::optional<std::uint64_t>> names;
    std::map<std::string, std::uint64_t> generators;
    std::vector<std::optional<std::uint64_t>>
        goal_places;  ///< Of the ticks, or of a step of the setup.
    std::vector<std::optional<std::uint64_t>> hook_places;
    std::vector<std::optional<std::uint64_t>> exit_places;
    std::vector<OpenCall> open_calls;
    std::optional<GameStatus> outcome;
  };

  Run(const Profile& profile, std::unique_ptr<Debuggee> debuggee, std::uint64_t seed);
  ~Run() override;

  absl::Status run_to_first_tick();
  /// Returns the ticks that it took: fewer than the hold if the game ends.
  absl::StatusOr<Tick> play(const Action& action);
  /// Sets all of a reply but its tick and its events.
  absl::Status observe(Reply& reply);
  /// What the hooks have emitted since this was last called, as Reply::events.
  [[nodiscard]] std::string take_events();

  [[nodiscard]] Debuggee& debuggee() { return *debuggee_; }
  [[nodiscard]] const State& state() const { return state_; }
  /// Goes on from a copy of the program, and the state that went with it.
  absl::Status become(Debuggee::CopyId copy, const State& state);
  [[nodiscard]] std::vector<Caveat> caveats() const;
  /// The function that holds the address, or else "MODULE+0xOFFSET".
  [[nodiscard]] std::string function_at(std::uint64_t address) const;

  /// Called at each stop of a watchpoint. It returns whether that is a tick.
  std::function<absl::StatusOr<bool>(const Stop&)> on_watchpoint;

  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) override;
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override;
  absl::StatusOr<std::optional<std::uint64_t>> module_base(std::uint32_t module) override;
  absl::StatusOr<std::optional<std::uint64_t>> variable(const std::string& name) override;
  absl::StatusOr<std::string> name_of(std::uint64_t address, std::uint64_t size) override;
  absl::Status write_register(const std::string& name, const NumberType& type,
                              WideInteger number) override;
  void remember(const std::string& name, std::optional<std::uint64_t> value) override {
    state_.names[name] = value;
  }

 private:
  class Snapshots;

  absl::Status set_up(const SetupStep& step);
  absl::Status aim_at(std::span<const Address> goals);
  absl::Status run_to_goal();
  void forget_places();
  absl::Status place_breakpoints();
  // These return whether the program is still at the breakpoint, and has not been sent elsewhere.
  absl::StatusOr<bool> run_hooks(std::uint64_t address);
  absl::StatusOr<bool> act(const Hook& hook, std::optional<std::uint64_t> return_address);
  absl::Status close_calls(std::uint64_t address);
  absl::Status emit(const Hook::Emission& emission, std::optional<std::uint64_t> return_address);
  absl::Status return_from_call(const Hook& hook);
  absl::StatusOr<std::uint64_t> value_of(const Address& address);

  const Profile& profile_;
  std::unique_ptr<Debuggee> debuggee_;
  std::unique_ptr<Snapshots> snapshots_;
  std::uint64_t seed_;
  State state_;
  std::span<const Address> goals_;
  std::vector<std::uint64_t> breakpoints_;
  std::string events_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> known_names_;
  bool has_guessed_a_stop_ = false;
};

}  // namespace lockstep::target
