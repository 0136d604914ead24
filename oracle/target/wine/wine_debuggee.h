#pragma once

#include <memory>
#include <optional>

#include "oracle/target/native/native_debuggee.h"
#include "oracle/target/wine/agent/mailbox.h"

namespace lockstep::wine {

/// The library that is preloaded into Wine's process; see agent/agent.h.
struct Agent {
  static constexpr std::string_view kFileName = "lockstep-agent.so";
  static absl::StatusOr<Agent> for_word_size(std::size_t word_size);

  std::string_view bytes;
  target::Module module;
};

/// A Windows program, as the Linux process that Wine runs it in. It begins once the program's
/// imports are bound, before any of its own code.
class WineDebuggee final : public native::NativeDebuggee {
 public:
  /// Beside the processor's registers: where the program is idle, and a menu command to post.
  static constexpr std::string_view kIdle = "idle";
  static constexpr std::string_view kMenu = "menu";

  struct Plan {
    const Agent* agent = nullptr;  ///< It must outlive the debuggee.
    std::uint64_t kernel_entry_point = 0;
    std::uint64_t seed = 0;
    bool has_virtual_clock = true;
    bool ticks_when_idle = true;
    unsigned tick_length = 0;  ///< As AgentMailbox has it.
  };

  WineDebuggee(const Settings& settings, const Plan& plan)
      : NativeDebuggee(settings),
        plan_(plan),
        has_hardware_breakpoints_(settings.has_hardware_breakpoints) {}

  /// The first call, in the place of `begin`.
  absl::Status launch(target::LaunchPlan::Prepared prepared);

  absl::Status perform(const Work& work) override;
  absl::StatusOr<std::uint64_t> read_register(const std::string& name) override;
  absl::Status write_register(const std::string& name, const NumberType& type,
                              WideInteger number) override;
  absl::Status set_breakpoints(std::span<const std::uint64_t> addresses) override;
  absl::StatusOr<target::Stop> resume() override;
  absl::Status hold_input(const target::Input& input) override;
  [[nodiscard]] std::optional<std::uint64_t> loader_notification() const override;
  absl::StatusOr<std::map<std::string, std::uint64_t>> loaded_files() override;
  absl::Status become(CopyId copy) override;

 private:
  /// A thread that was sent into the agent, and has yet to go on from where it was.
  struct Detour {
    pid_t thread = -1;
    user_regs_struct registers{};
    bool is_served = false;
  };

  [[nodiscard]] std::uint64_t agent_address(const std::string& name) const;
  template <class T>
  absl::Status read_mailbox(std::size_t offset, T& value);
  template <class T>
  absl::Status write_mailbox(std::size_t offset, const T& value);
  absl::Status start_agent();
  void begin_detour();
  // Returns whether the stop was one of this class's own.
  bool take_own_stop(const target::Stop& stop);

  Plan plan_;
  bool has_hardware_breakpoints_;
  std::uint64_t agent_base_ = 0;
  std::uint64_t mailbox_ = 0;
  std::vector<std::uint64_t> own_breakpoints_;
  AgentInput wanted_{};
  unsigned ticks_ = 0;
  bool has_news_ = false;
  bool has_asked_for_debugger_ = false;
  std::optional<Detour> detour_;
};

}  // namespace lockstep::wine
