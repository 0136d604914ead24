#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "oracle/target/dos/guest.h"
#include "oracle/target/native/native_debuggee.h"

namespace lockstep::dos {

/// A DOS program, within a DOSBox that is traced. It begins before the program's first instruction.
///
/// DOSBox's interpreter reads each opcode as data, so a breakpoint of the guest is a watchpoint on
/// that byte. It counts only if the guest's program counter is there too.
class DosDebuggee final : public target::Debuggee {
 public:
  /// The program's end stops as a breakpoint here, with its status in the register kExitStatus.
  static constexpr std::uint64_t kEnd = std::uint64_t{1} << 32;
  static constexpr char kExitStatus[] = "exit_status";
  /// A breakpoint here stops Plan::tick_rate times in each emulated second.
  static constexpr std::uint64_t kTimer = kEnd + 1;
  /// The register with the linear address of the program's segment prefix.
  static constexpr char kPrefix[] = "psp";

  struct Plan {
    std::string name;  ///< In capitals, as in "GAME.EXE".
    bool has_header = false;
    std::uint64_t ram_size = 0;
    bool has_expanded_memory = true;
    std::uint32_t tick_rate = 0;
  };

  static absl::StatusOr<std::unique_ptr<DosDebuggee>> start(
      std::unique_ptr<native::NativeDebuggee> host, const Plan& plan);
  DosDebuggee(std::unique_ptr<native::NativeDebuggee> host, Plan plan)
      : host_(std::move(host)), guest_(*host_), plan_(std::move(plan)) {}

  absl::Status perform(const Work& work) override { return host_->perform(work); }
  void renew_deadline() override { host_->renew_deadline(); }
  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) override {
    return guest_.read(address, bytes);
  }
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override {
    return guest_.write(address, bytes);
  }
  absl::Status fetch(std::span<BatchedMemory::Block> blocks) override;
  absl::StatusOr<std::uint64_t> read_register(const std::string& name) override;
  absl::Status write_register(const std::string& name, const NumberType& type,
                              WideInteger number) override {
    return guest_.write_register(name, type, number);
  }
  absl::StatusOr<std::string> auxiliary_vector() override { return ""; }
  [[nodiscard]] std::uint64_t program_base() const override;
  absl::Status set_breakpoints(std::span<const std::uint64_t> addresses) override;
  absl::Status set_watchpoints(std::span<const target::Watchpoint> watchpoints) override;
  absl::StatusOr<target::Stop> resume() override;
  absl::Status hold_input(const target::Input& input) override;
  absl::StatusOr<std::string> screenshot() override;

  absl::StatusOr<CopyId> copy() override;
  absl::StatusOr<bool> is_current(CopyId copy) override;
  absl::Status become(CopyId copy) override;
  void discard(CopyId copy) override;
  [[nodiscard]] std::vector<Caveat> caveats() const override { return host_->caveats(); }

 private:
  struct Breakpoint {
    std::uint64_t address = 0;
    std::optional<std::uint64_t> place;  // In DOSBox's process.
    bool is_settled = false;             // Its place cannot change any more.
  };
  struct Ending {
    std::uint64_t status = 0;
    std::string screen;
  };
  struct Copy {
    std::uint64_t drive_version = 0;
    std::optional<Ending> ending;
  };

  absl::Status boot();
  absl::Status run_to_program();
  absl::StatusOr<bool> is_in_program();
  absl::Status arm();
  absl::Status note_ending();
  [[nodiscard]] absl::Status ended(std::string_view how) const;
  absl::Status note_file_changes();

  std::unique_ptr<native::NativeDebuggee> host_;
  Guest guest_;
  Plan plan_;
  std::uint64_t prefix_ = 0;
  std::vector<Breakpoint> breakpoints_;
  std::vector<target::Watchpoint> watchpoints_;
  std::map<std::uint64_t, std::uint64_t> watched_at_;  // From DOSBox's address to the guest's.
  std::optional<Ending> ending_;
  std::map<CopyId, Copy> copies_;
  std::uint64_t file_changes_ = 0;  // As the running process had counted them at the last look.
  std::uint64_t drive_version_ = 0;
};

}  // namespace lockstep::dos
