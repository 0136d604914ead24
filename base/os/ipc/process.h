#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/channel.h"
#include "base/os/descriptor.h"
#include "base/os/ipc/waiter.h"
#include "base/status.h"

namespace lockstep {

class Reaper;

struct ProcessOptions {
  /// The program, looked up in PATH, and its arguments.
  std::vector<std::string> command;
  /// "NAME=value" sets a variable; a bare "NAME" removes it.
  std::vector<std::string> environment;
  /// Its working folder; ours if empty.
  std::string folder;
  /// Talk over the child's descriptors 3 (it reads) and 4 (it writes), and treat its standard
  /// output like its standard error: for programs that print what they like.
  bool private_channel = false;
};

/// A child process with a pipe each way, in a process group of its own. It and all its descendants
/// are killed when this object ends, and also when this process dies, even by SIGKILL.
class Process final : public Channel {
 public:
  /// A program that cannot be started is bad input.
  static absl::StatusOr<std::unique_ptr<Process>> start(const ProcessOptions& options);
  ~Process() override;

  absl::Status write(std::string_view bytes, Deadline deadline) override;
  absl::StatusOr<std::size_t> read(std::span<char> buffer, Deadline deadline) override;
  std::optional<int> finish(Deadline deadline) override {
    close_input();
    return wait(deadline);
  }
  void close_input() { input_.close(); }

  /// Waits for the end: the exit status, or 128 plus the signal. Nothing if it still runs.
  std::optional<int> wait(Deadline deadline);

  /// Stops the process and gives the error "WHAT", with how it ended and the end of its stderr.
  [[nodiscard]] absl::Status failure(std::string_view what) override;
  /// Stops the process, and gives the end of its stderr as the last lines of an error, if it has
  /// any.
  [[nodiscard]] std::string kill_and_quote_errors();
  /// Waits for an event of poll on any descriptor, and keeps the process from blocking on its
  /// stderr meanwhile. False at the deadline, or once the work must stop.
  bool await(int descriptor, short event, Deadline deadline);
  /// The last few thousand bytes of its standard error.
  [[nodiscard]] const std::string& error_tail() const { return error_tail_; }
  [[nodiscard]] pid_t id() const { return id_; }

 private:
  Process();
  bool drain_errors();
  void kill_group();

  pid_t id_ = -1;
  pid_t guard_ = -1;
  std::unique_ptr<Reaper> reaper_;
  Descriptor lifeline_;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  Waiter waiter_;
  std::string error_tail_;
  std::optional<int> wait_status_;
};

struct ProcessResult {
  int exit_status = 0;  ///< As Process::wait gives it.
  std::string output;
  std::string error_tail;
};

/// Runs a program to its end, with no input. Running out of time is a runtime_failure.
absl::StatusOr<ProcessResult> run_process(const ProcessOptions& options,
                                          std::chrono::milliseconds timeout);

}  // namespace lockstep
