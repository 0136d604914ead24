#include "base/os/ipc/reaper.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include <unistd.h>
#include "base/os/descriptor.h"

// The reaper shares this process's memory, because a fork of a large search is slow and doubles its
// pages. It borrows the stack and thread-local storage of a thread that sleeps meanwhile. It takes
// no lock, since it outlives threads that were killed while they held one.

// glibc's other name for clone, which ThreadSanitizer does not mistake for a fork.
extern "C" int clone_sharing_memory(int (*)(void*), void*, int, void*, ...) __asm__("__clone");

namespace lockstep {
namespace {

constexpr std::size_t kReaperStackBytes = std::size_t{128} << 10;
// The program's thread-local storage is taken out of this, and ThreadSanitizer's is 800 KiB.
constexpr std::size_t kLenderStackBytes = std::size_t{2} << 20;

// Not SIGTERM, which a job scheduler sends to every process while the work is still being saved.
int reaper_stop_signal() { return SIGRTMIN; }

// False if there was none that could be killed.
bool kill_own_children() {
  const Descriptor processes(::open("/proc", O_RDONLY | O_DIRECTORY));
  alignas(dirent64) char entries[8192];
  bool has_killed = false;
  for (ssize_t size = 0; (size = ::getdents64(processes.get(), entries, sizeof entries)) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + at);
      at += entry->d_reclen;
      const auto id = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
      // Only a child can be waited for, and its id is not given to another until it has been.
      siginfo_t ignored;
      if (id > 0 && ::waitid(P_PID, id, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0) {
        has_killed |= ::kill(id, SIGKILL) == 0;
      }
    }
  }
  return has_killed;
}

}  // namespace

Reaper::Reaper(Spawn spawn) : spawn_(std::move(spawn)), owner_(::getpid()) {
  ::sem_init(&started_, 0, 0);
}

Reaper::~Reaper() {
  kill_all();
  ::sem_destroy(&started_);
}

absl::StatusOr<std::unique_ptr<Reaper>> Reaper::start(Spawn spawn, std::string_view subject) {
  std::unique_ptr<Reaper> reaper(new Reaper(std::move(spawn)));
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, kLenderStackBytes);
  sigset_t all;
  sigfillset(&all);
  ::pthread_attr_setsigmask_np(&attributes, &all);
  const auto lend = [](void* self) -> void* {
    static_cast<Reaper*>(self)->lend_thread();
    return nullptr;
  };
  pthread_t thread{};
  int error = ::pthread_create(&thread, &attributes, lend, reaper.get());
  ::pthread_attr_destroy(&attributes);
  if (error == 0) {
    reaper->thread_ = thread;
    while (::sem_wait(&reaper->started_) != 0) {
    }
    if (reaper->child_ > 0) return reaper;
    error = reaper->error_;
  }
  errno = error;
  return errno_failure(subject);
}

void Reaper::lend_thread() {
  alignas(64) char stack[kReaperStackBytes];
  const auto enter = [](void* self) {
    static_cast<Reaper*>(self)->run();
    return 0;
  };
  const pid_t id = clone_sharing_memory(enter, stack + sizeof stack, CLONE_VM, this);
  if (id < 0) {
    error_ = errno;
  } else {
    siginfo_t ignored;
    while (::syscall(SYS_waitid, P_PID, id, &ignored, WEXITED | WNOWAIT | __WALL, nullptr) != 0 &&
           errno == EINTR) {
    }
    id_ = id;
  }
  // If someone killed the reaper, nobody can tell any more how the child ends.
  int running = kRunning;
  wait_status_.compare_exchange_strong(running, SIGKILL);
  ::sem_post(&started_);
}

void Reaper::run() {
  id_ = ::getpid();
  ::setpgid(0, 0);
  ::prctl(PR_SET_NAME, "reaper");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_PDEATHSIG, reaper_stop_signal());
  if (::getppid() != owner_) return;
  std::signal(SIGCHLD, SIG_DFL);
  pid_t child = -1;
  error_ = spawn_(child);
  if (error_ != 0) return;
  child_ = child;
  ::closefrom(0);
  ::sem_post(&started_);

  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, reaper_stop_signal());
  while (::sigwaitinfo(&awaited, nullptr) != reaper_stop_signal()) reap_the_dead();
  // Each death hands the next generation over.
  while (reap_the_dead() && kill_own_children()) {
    siginfo_t ignored;
    ::waitid(P_ALL, 0, &ignored, WEXITED | WNOWAIT);
  }
}

// Whether any child is left.
bool Reaper::reap_the_dead() {
  while (true) {
    int status = 0;
    const pid_t id = ::waitpid(-1, &status, WNOHANG);
    if (id <= 0) return id == 0;
    if (id == child_ && wait_status_ == kRunning) wait_status_ = status;
  }
}

std::optional<int> Reaper::wait_status() const {
  const int status = wait_status_;
  return status == kRunning ? std::nullopt : std::optional(status);
}

void Reaper::kill_all() {
  if (!thread_) return;
  const pid_t id = id_;
  if (id > 0) ::kill(id, reaper_stop_signal());
  ::pthread_join(*thread_, nullptr);
  thread_.reset();
  if (id > 0) ::waitpid(id, nullptr, __WALL);
}

}  // namespace lockstep
