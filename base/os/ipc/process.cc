#include "base/os/ipc/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <unistd.h>
#include "base/cat.h"
#include "base/os/ipc/reaper.h"
#include "base/run_control.h"
#include "base/text.h"

namespace lockstep {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kErrorTailBytes = 4000;

struct Pipe {
  Descriptor read;
  Descriptor write;
};

absl::StatusOr<Pipe> open_pipe() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) return errno_failure("cannot open a pipe");
  // Lifted above the numbers that a child is given, so that no redirection overwrites another.
  const auto lifted = [](Descriptor end) {
    return Descriptor(::fcntl(end.get(), F_DUPFD_CLOEXEC, 5));
  };
  Pipe pipe{lifted(Descriptor(ends[0])), lifted(Descriptor(ends[1]))};
  if (!pipe.read.is_open() || !pipe.write.is_open()) return errno_failure("cannot open a pipe");
  return pipe;
}

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + "=";
    std::erase_if(variables, [&](const std::string& old) { return old.starts_with(prefix); });
    if (change.starts_with(prefix)) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](auto& w) { return w.data(); });
  return pointers;
}

// `descriptors[n]` becomes the child's descriptor n; -1 is /dev/null. Group 0 starts a new one.
// `launch` is handed the call that starts the child, and the subject of an error.
template <class Launch>
auto spawn(ProcessOptions options, const std::vector<int>& descriptors, pid_t group,
           Launch launch) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const int source : descriptors) {
    if (source < 0) {
      posix_spawn_file_actions_addopen(&actions, number++, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, source, number++);
    }
  }
  if (!options.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  std::vector<std::string> environment = environment_with(options.environment);
  const std::vector<char*> words = pointers_to(options.command);
  const std::vector<char*> variables = pointers_to(environment);
  auto started = launch(
      [&](pid_t& id) {
        return posix_spawnp(&id, words[0], &actions, &attributes, words.data(), variables.data());
      },
      cat("cannot start '", options.command.at(0), "'"));
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return started;
}

absl::StatusOr<pid_t> launch_directly(const Reaper::Spawn& call, std::string_view subject) {
  pid_t id = -1;
  errno = call(id);
  if (errno != 0) return errno_failure(subject);
  return id;
}

// A write to a child that has gone must be an error, not the end of this process.
void survive_broken_pipes() {
  struct sigaction current {};
  sigaction(SIGPIPE, nullptr, &current);
  if (current.sa_handler == SIG_DFL) std::signal(SIGPIPE, SIG_IGN);
}

void reap(pid_t id) {
  while (::waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Process>> Process::start(const ProcessOptions& options) {
  survive_broken_pipes();
  std::unique_ptr<Process> process(new Process);
  // The guard leads the group and kills it once the lifeline closes, however this process ends.
  // That holds even if the reaper dies with it, as when the kernel runs out of memory.
  LOCKSTEP_ASSIGN(Pipe lifeline, open_pipe());
  LOCKSTEP_ASSIGN(process->guard_, spawn({.command = {"/bin/sh", "-c", "read -r _; kill -9 0"}},
                                         {lifeline.read.get(), -1, -1}, 0, launch_directly));
  process->lifeline_ = std::move(lifeline.write);

  LOCKSTEP_ASSIGN(Pipe input, open_pipe());
  LOCKSTEP_ASSIGN(Pipe output, open_pipe());
  LOCKSTEP_ASSIGN(Pipe errors, open_pipe());
  const int in = input.read.get(), out = output.write.get(), err = errors.write.get();
  const auto descriptors =
      options.private_channel ? std::vector{-1, err, err, in, out} : std::vector{in, out, err};
  LOCKSTEP_ASSIGN(process->reaper_, spawn(options, descriptors, process->guard_, Reaper::start));
  process->id_ = process->reaper_->child();
  process->input_ = std::move(input.write);
  process->output_ = std::move(output.read);
  process->errors_ = std::move(errors.read);
  for (const Descriptor* end : {&process->input_, &process->output_, &process->errors_}) {
    ::fcntl(end->get(), F_SETFL, O_NONBLOCK);
  }
  return process;
}

Process::Process() = default;
Process::~Process() { kill_group(); }

void Process::kill_group() {
  if (guard_ < 0) return;
  ::kill(-guard_, SIGKILL);
  reap(std::exchange(guard_, -1));
  if (!reaper_) return;
  reaper_->kill_all();
  wait_status_ = reaper_->wait_status();
}

bool Process::drain_errors() {
  if (!errors_.is_open()) return false;
  char chunk[1 << 16];
  const ssize_t count = ::read(errors_.get(), chunk, sizeof chunk);
  if (count == 0) errors_.close();
  if (count <= 0) return false;
  error_tail_.append(chunk, static_cast<std::size_t>(count));
  error_tail_.erase(0, error_tail_.size() - std::min(error_tail_.size(), kErrorTailBytes));
  return true;
}

bool Process::await(int descriptor, short event, Deadline deadline) {
  while (true) {
    const int wait_ms = poll_time_ms(deadline);
    pollfd watched[] = {{descriptor, event, 0}, {errors_.get(), POLLIN, 0}};
    waiter_.wait(watched, wait_ms);
    if (watched[1].revents != 0) drain_errors();
    if (watched[0].revents != 0) return true;
    if (wait_ms == 0 || PendingRequest::should_abandon()) return false;
  }
}

absl::Status Process::write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(input_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EAGAIN && errno != EINTR) {
      return runtime_failure("stopped reading its input");
    } else if (!await(input_.get(), POLLOUT, deadline)) {
      return runtime_failure("timed out");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::size_t> Process::read(std::span<char> buffer, Deadline deadline) {
  while (!PendingRequest::should_abandon()) {
    // A grandchild may hold the pipe open after the child has died, so look at the child too.
    const bool ready = await(output_.get(), POLLIN, std::min(deadline, deadline_in(200ms)));
    const bool ended = !ready && wait(deadline_in(0ms)).has_value();
    const ssize_t count = ::read(output_.get(), buffer.data(), buffer.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (ended) return 0;
    if (std::chrono::steady_clock::now() >= deadline) break;
  }
  return runtime_failure("timed out");
}

std::optional<int> Process::wait(Deadline deadline) {
  for (auto pause = 1ms; !wait_status_; pause = std::min(2 * pause, 50ms)) {
    if (const std::optional<int> status = reaper_->wait_status()) {
      wait_status_ = status;
    } else if (std::chrono::steady_clock::now() >= deadline || PendingRequest::should_abandon()) {
      return std::nullopt;
    } else {
      await(-1, 0, std::min(deadline, deadline_in(pause)));
    }
  }
  drain_errors();
  return WIFSIGNALED(*wait_status_) ? 128 + WTERMSIG(*wait_status_) : WEXITSTATUS(*wait_status_);
}

absl::Status Process::failure(std::string_view what) {
  std::string message(what);
  if (guard_ >= 0 && wait(deadline_in(200ms))) {
    message += WIFSIGNALED(*wait_status_)
                   ? cat("; it was ended by signal ", WTERMSIG(*wait_status_), " (",
                         strsignal(WTERMSIG(*wait_status_)), ")")
                   : cat("; it exited with status ", WEXITSTATUS(*wait_status_));
  }
  return runtime_failure(message + kill_and_quote_errors());
}

std::string Process::kill_and_quote_errors() {
  kill_group();
  drain_errors();
  const std::string tail = error_tail_.substr(0, error_tail_.find_last_not_of("\r\n") + 1);
  return tail.empty() ? "" : cat("\nthe end of its stderr:\n", printable(tail, true));
}

absl::StatusOr<ProcessResult> run_process(const ProcessOptions& options,
                                          std::chrono::milliseconds timeout) {
  const Deadline deadline = deadline_in(timeout);
  LOCKSTEP_ASSIGN(const std::unique_ptr<Process> process, Process::start(options));
  process->close_input();
  ProcessResult result;
  char chunk[1 << 16];
  while (std::chrono::steady_clock::now() < deadline) {
    const std::size_t count = process->read(chunk, deadline).value_or(0);
    if (count == 0) break;
    result.output.append(chunk, count);
  }
  const std::optional<int> exit_status = process->wait(deadline);
  if (!exit_status) return process->failure(cat("'", options.command[0], "' timed out"));
  result.exit_status = *exit_status;
  result.error_tail = process->error_tail();
  return result;
}

}  // namespace lockstep
