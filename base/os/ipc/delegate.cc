#include "base/os/ipc/delegate.h"

#include <climits>
#include <csignal>
#include <utility>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include "base/cat.h"
#include "base/os/interrupt.h"

namespace lockstep {

absl::StatusOr<ProcessResult> run_delegate(const ProcessOptions& options, std::string_view input) {
  LOCKSTEP_ASSIGN(const std::unique_ptr<Process> process, Process::start(options));
  bool was_told = false;
  const auto next_look = [&] {
    if (was_interrupted() && !std::exchange(was_told, true)) ::kill(process->id(), SIGTERM);
    return deadline_in(std::chrono::milliseconds(200));
  };
  while (!input.empty()) {
    // A pipe takes so small a piece whole or not at all.
    const std::string_view piece = input.substr(0, PIPE_BUF);
    const Deadline look = next_look();
    if (process->write(piece, look).ok()) {
      input.remove_prefix(piece.size());
    } else if (std::chrono::steady_clock::now() < look) {
      break;  // It has stopped reading.
    }
  }
  process->close_input();
  ProcessResult result;
  char chunk[1 << 16];
  for (absl::StatusOr<std::size_t> count; count.value_or(1) != 0;) {
    count = process->read(chunk, next_look());
    result.output.append(chunk, count.value_or(0));
  }
  std::optional<int> exit_status;
  while (!exit_status) exit_status = process->wait(next_look());
  result.exit_status = *exit_status;
  result.error_tail = process->error_tail();
  return result;
}

absl::StatusOr<int> run_on_terminal(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  pid_t id = -1;
  errno = ::posix_spawnp(&id, words[0], nullptr, nullptr, words.data(), environ);
  if (errno != 0) return errno_failure(cat("cannot start '", command[0], "'"));
  int status = -1;
  while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace lockstep
