#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <optional>

#include "oracle/target/launch/launch_plan.h"
#include "oracle/target/native/forking.h"
#include "oracle/target/native/tracer_thread.h"
#include "oracle/target/symbols/module.h"

namespace lockstep::native {

/// A Linux program that Lockstep starts and traces itself.
class NativeDebuggee : public target::Debuggee {
 public:
  struct Settings {
    const target::Module* program = nullptr;  ///< It must outlive the debuggee.
    std::chrono::milliseconds timeout{};
    bool has_hardware_breakpoints = false;
    /// If set, it decides the random bytes that Linux hands each program.
    std::optional<std::string> seed;
  };

  /// Takes the place of the tracer's resume, and keeps the stops of its own making to itself.
  class StopFilter {
   public:
    virtual ~StopFilter() = default;
    virtual absl::StatusOr<target::Stop> resume(NativeDebuggee& debuggee) = 0;
  };

  static absl::StatusOr<std::unique_ptr<NativeDebuggee>> start(
      target::LaunchPlan::Prepared prepared, const Settings& settings);
  explicit NativeDebuggee(const Settings& settings)
      : settings_(settings), tracer_(settings.program->path, settings.program->word_size) {}
  ~NativeDebuggee() override;

  /// The first call: it starts the command, and stops before the program's first instruction.
  absl::Status begin(target::LaunchPlan::Prepared prepared);
  /// For work within perform.
  [[nodiscard]] Tracer& tracer() { return tracer_; }
  [[nodiscard]] std::uint64_t entry_point() const { return entry_point_; }
  /// Those that set_breakpoints was last given, unless they are in debug registers.
  [[nodiscard]] std::span<const std::uint64_t> software_breakpoints() const {
    return software_breakpoints_;
  }
  /// Of either kind.
  [[nodiscard]] bool has_breakpoint(std::uint64_t address) const;
  std::shared_ptr<StopFilter> filter;

  absl::Status perform(const Work& work) override;
  void renew_deadline() override;
  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) override {
    return tracer_.memory().read(address, bytes);
  }
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override {
    return tracer_.memory().write(address, bytes);
  }
  absl::Status fetch(std::span<BatchedMemory::Block> blocks) override;
  absl::StatusOr<std::uint64_t> read_register(const std::string& name) override;
  absl::Status write_register(const std::string& name, const NumberType& type,
                              WideInteger number) override;
  absl::StatusOr<std::string> auxiliary_vector() override;
  absl::StatusOr<std::string> memory_map() override;
  absl::Status set_breakpoints(std::span<const std::uint64_t> addresses) override;
  absl::Status set_watchpoints(std::span<const target::Watchpoint> watchpoints) override;
  absl::StatusOr<target::Stop> resume() override;
  absl::StatusOr<CopyId> copy() override;
  absl::Status become(CopyId copy) override;
  void discard(CopyId copy) override;
  [[nodiscard]] std::vector<Caveat> caveats() const override { return caveats_; }

 protected:
  void add_caveat(Caveat caveat);

 private:
  struct Copy {
    Fork fork;
    bool lacks_threads = false;
  };

  absl::Status start_process(ProcessOptions options);
  absl::Status prepare_image();
  absl::Status update_debug_registers();

  Settings settings_;
  std::optional<TemporaryFolder> home_;
  std::unique_ptr<Process> process_;
  Tracer tracer_;
  std::optional<TracerThread> thread_;
  std::atomic<Deadline> deadline_{};
  std::uint64_t entry_point_ = 0;
  std::vector<std::uint64_t> software_breakpoints_;
  std::vector<target::Watchpoint> hardware_breakpoints_;
  std::vector<target::Watchpoint> watchpoints_;
  std::map<CopyId, Copy> copies_;
  CopyId copies_made_ = 0;
  bool lacks_threads_ = false;
  std::vector<Caveat> caveats_;
};

}  // namespace lockstep::native
