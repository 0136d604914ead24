#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "oracle/target/debuggee.h"
#include "oracle/target/gdb/connection.h"
#include "oracle/target/gdb/registers.h"
#include "oracle/target/gdb/remote_memory.h"
#include "oracle/target/symbols/module.h"

namespace lockstep::gdb {

/// A program behind a GDB stub.
class StubDebuggee final : public target::Debuggee {
 public:
  struct Settings {
    const target::Module* program = nullptr;
    NumberType::Order order = NumberType::Order::little;
    BreakpointStyle breakpoints;
    std::chrono::milliseconds timeout{};
  };

  /// Both the channel and the program must outlive it, unless `owner` holds the channel.
  StubDebuggee(Channel& channel, const Settings& settings,
               std::unique_ptr<Connection> owner = nullptr)
      : owner_(std::move(owner)), settings_(settings), target_(channel, settings.breakpoints) {}
  ~StubDebuggee() override;

  /// The first call: it greets the stub, and lets any launcher run until it starts the program.
  absl::Status begin();

  absl::Status perform(const Work& work) override;
  void renew_deadline() override { target_.link().set_deadline(deadline_in(settings_.timeout)); }
  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) override {
    return memory_.read(address, bytes);
  }
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override {
    return memory_.write(address, bytes);
  }
  absl::Status fetch(std::span<BatchedMemory::Block> blocks) override {
    return memory_.fetch(blocks);
  }
  absl::StatusOr<std::uint64_t> read_register(const std::string& name) override {
    return registers_.read(name);
  }
  absl::Status write_register(const std::string& name, const NumberType& type,
                              WideInteger number) override;
  absl::StatusOr<std::string> auxiliary_vector() override;
  absl::Status set_breakpoints(std::span<const std::uint64_t> addresses) override {
    return target_.set_breakpoints(addresses);
  }
  absl::StatusOr<std::string> memory_map() override { return target_.read_process_file("maps"); }
  absl::Status set_watchpoints(std::span<const target::Watchpoint> watchpoints) override;
  absl::StatusOr<target::Stop> resume() override;
  absl::Status monitor(const std::string& command) override;

 private:
  absl::StatusOr<bool> runs_the_program();
  absl::Status await_the_program();
  absl::Status pass_trap_on();
  absl::StatusOr<std::optional<target::Stop>> locate();

  std::unique_ptr<Connection> owner_;
  Settings settings_;
  RemoteTarget target_;
  Registers registers_{target_, settings_.order};
  RemoteMemory memory_{target_};
  std::optional<target::Stop> stop_;  // Where it stands, if that is at a breakpoint.
  std::vector<target::Watchpoint> watchpoints_;
  bool has_placed_a_stop_ = false;
  bool has_failed_ = false;
};

}  // namespace lockstep::gdb
