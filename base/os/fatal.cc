#include "base/os/fatal.h"

#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <mutex>
#include <new>
#include <set>
#include <system_error>
#include <utility>

namespace lockstep {
namespace {

constexpr int kOutOfMemoryCode = 2;

std::mutex unfinished_mutex;
std::terminate_handler usual_terminate = nullptr;

std::set<std::string>& unfinished_paths() {
  static auto* const paths = new std::set<std::string>;
  return *paths;
}

[[noreturn]] void exit_out_of_memory() { exit_with_error(kOutOfMemoryCode, "out of memory"); }

[[noreturn]] void terminate_unless_out_of_memory() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    exit_out_of_memory();
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) {
      exit_with_error(kOutOfMemoryCode, "out of memory or threads: cannot start another thread");
    }
  } catch (...) {
    usual_terminate();
  }
  usual_terminate();
  std::abort();
}

}  // namespace

void exit_with_error(int code, std::string_view message) {
  static std::atomic<int> first_code = 0;
  thread_local bool is_exiting = false;
  // Tidying up may itself run out of memory.
  if (std::exchange(is_exiting, true)) ::_exit(first_code);
  if (int none = 0; !first_code.compare_exchange_strong(none, code)) {
    ::sleep(2);
    ::_exit(first_code);
  }
  if (::ftrylockfile(stdout) == 0) std::fflush(stdout);
  const auto piece = [](std::string_view text) {
    return iovec{const_cast<char*>(text.data()), text.size()};
  };
  const iovec line[] = {piece("lockstep: error: "), piece(message), piece("\n")};
  [[maybe_unused]] const ssize_t written = ::writev(STDERR_FILENO, line, 3);
  if (unfinished_mutex.try_lock()) {
    std::error_code ignored;
    for (const std::string& path : unfinished_paths()) {
      if (::unlink(path.c_str()) != 0) std::filesystem::remove_all(path, ignored);
    }
  }
  ::_exit(code);
}

void exit_when_out_of_memory() {
  std::set_new_handler(exit_out_of_memory);
  usual_terminate = std::set_terminate(terminate_unless_out_of_memory);
}

void remember_unfinished(const std::string& path) {
  const std::lock_guard lock(unfinished_mutex);
  unfinished_paths().insert(path);
}

void forget_unfinished(const std::string& path) {
  const std::lock_guard lock(unfinished_mutex);
  unfinished_paths().erase(path);
}

}  // namespace lockstep
