#include "base/os/host.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>

#include "base/cat.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

std::uint64_t page_bytes() { return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)); }

// The lowest limit on this process's control group or any above it, as containers and Slurm set.
std::uint64_t group_limit(std::uint64_t limit) {
  const std::string groups = read_file("/proc/self/cgroup").value_or("");
  const std::size_t start = groups.find("0::/");
  if (start == std::string::npos) return limit;
  std::string group = groups.substr(start + 3, groups.find('\n', start) - start - 3) + "/";
  while (!group.empty()) {
    group.resize(group.rfind('/'));
    const std::string text = read_file(cat("/sys/fs/cgroup", group, "/memory.max")).value_or("");
    const std::uint64_t bytes = std::strtoull(text.c_str(), nullptr, 10);
    if (bytes > 0) limit = std::min(limit, bytes);
  }
  return limit;
}

}  // namespace

HostNames host_names() {
  utsname host{};
  ::uname(&host);
  // An emulator of another processor answers uname itself, but leaves this file to the kernel.
  const std::string machine = read_file("/proc/sys/kernel/arch").value_or(host.machine);
  return {host.sysname, host.release, host.version, machine.substr(0, machine.find('\n'))};
}

std::uint64_t usable_memory_bytes() {
  return group_limit(static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes());
}

std::uint64_t resident_bytes() {
  const std::string pages = read_file("/proc/self/statm").value_or("0 0");
  return std::strtoull(pages.c_str() + pages.find(' '), nullptr, 10) * page_bytes();
}

int own_process_id() { return ::getpid(); }

std::vector<std::string> environment_names() {
  std::vector<std::string> names;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    names.emplace_back(text.substr(0, text.find('=')));
  }
  return names;
}

absl::Status move_home_to(const std::string& folder) {
  if (::chdir(folder.c_str()) != 0) return errno_failure(folder);
  for (const char* name : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"}) {
    ::setenv(name, folder.c_str(), 1);
  }
  return absl::OkStatus();
}

std::shared_ptr<void> use_utf8_locale() {
  locale_t own = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return {own, [outer = ::uselocale(own)](locale_t ended) {
            ::uselocale(outer);
            if (ended != nullptr) ::freelocale(ended);
          }};
}

}  // namespace lockstep
