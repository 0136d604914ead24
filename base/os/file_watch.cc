#include "base/os/file_watch.h"

#include <fcntl.h>
#include <link.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <filesystem>
#include <future>
#include <set>
#include <thread>

#include <unistd.h>
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"

// A seccomp filter stops each call that names a file, until this process has noted it. Unlike
// ptrace, that leaves gdbserver free to trace its own child.
namespace lockstep {
namespace {

using Use = UsedFiles::Use;

struct WatchedCall {
  enum Kind : std::uint8_t { opens, opens_by_struct, runs, maps };

  std::uint32_t architecture;
  int number;
  Kind kind;
  unsigned path;  // Which argument it is. If 1, a folder's descriptor comes before it.
};

#if defined(__x86_64__)
constexpr std::uint32_t kOwnArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t kOwnArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t kOwnArchitecture = 0;
#endif

constexpr WatchedCall kWatchedCalls[] = {
    {kOwnArchitecture, SYS_openat, WatchedCall::opens, 1},
    {kOwnArchitecture, SYS_openat2, WatchedCall::opens_by_struct, 1},
    {kOwnArchitecture, SYS_execve, WatchedCall::runs, 0},
    {kOwnArchitecture, SYS_execveat, WatchedCall::runs, 1},
#if defined(__aarch64__)
    {kOwnArchitecture, SYS_mmap, WatchedCall::maps, 0},
#elif defined(__x86_64__)
    {kOwnArchitecture, SYS_mmap, WatchedCall::maps, 0},
    {kOwnArchitecture, SYS_open, WatchedCall::opens, 0},
    {AUDIT_ARCH_I386, 5, WatchedCall::opens, 0},
    {AUDIT_ARCH_I386, 11, WatchedCall::runs, 0},
    {AUDIT_ARCH_I386, 192, WatchedCall::maps, 0},
    {AUDIT_ARCH_I386, 295, WatchedCall::opens, 1},
#endif
};

std::vector<sock_filter> watch_filter() {
  const auto load = [](std::size_t offset) {
    return sock_filter{BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
  };
  const auto argument = [](std::size_t index) { return offsetof(seccomp_data, args) + 8 * index; };
  constexpr sock_filter kAllow{BPF_RET, 0, 0, SECCOMP_RET_ALLOW};
  constexpr sock_filter kNotify{BPF_RET, 0, 0, SECCOMP_RET_USER_NOTIF};
  std::vector<sock_filter> filter;
  for (const WatchedCall& call : kWatchedCalls) {
    // Folders pass, which also lets a Reaper list /proc once nobody answers any more.
    const bool maps = call.kind == WatchedCall::maps;
    const std::uint32_t bits = maps ? PROT_EXEC : call.kind == WatchedCall::opens ? O_DIRECTORY : 0;
    filter.insert(filter.end(), {load(offsetof(seccomp_data, arch)),
                                 {BPF_JMP | BPF_JEQ, 0, 6, call.architecture},
                                 load(offsetof(seccomp_data, nr)),
                                 {BPF_JMP | BPF_JEQ, 0, 4, static_cast<std::uint32_t>(call.number)},
                                 load(argument(maps ? 2 : call.path + 1)),
                                 {BPF_JMP | BPF_JSET, 0, 1, bits},
                                 maps ? kNotify : kAllow,
                                 maps ? kAllow : kNotify});
  }
  filter.push_back(kAllow);
  return filter;
}

// Applies to this thread and all that it starts. Returns the listener, or the negated errno.
int install_watch_filter() {
  if (kOwnArchitecture == 0) return -ENOSYS;
  std::vector<sock_filter> filter = watch_filter();
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // Without the last flag, a kernel that cannot let a call continue would accept the filter.
  const long listener =
      ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC_ESRCH, &program);
  return listener < 0 ? -errno : static_cast<int>(listener);
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view one) { return text.starts_with(one); });
}

bool looks_like_code(const std::string& path) {
  for (const char* ending : {".py",  ".pyc", ".pyz",   ".lua",  ".luac", ".js",   ".mjs", ".cjs",
                             ".ts",  ".rb",  ".pl",    ".pm",   ".sh",   ".bash", ".tcl", ".php",
                             ".awk", ".jar", ".class", ".wasm", ".dll",  ".exe"}) {
    if (path.ends_with(ending)) return true;
  }
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  char head[4] = {};
  return ::read(file.get(), head, sizeof head) > 0 &&
         starts_with_any({head, sizeof head}, {"#!", ELFMAG});
}

bool is_interpreter(const std::string& program) {
  constexpr std::array kInterpreters = {"sh",  "dash",   "bash", "zsh",  "python", "pypy", "perl",
                                        "lua", "luajit", "ruby", "node", "php",    "tclsh"};
  const std::string file = file_name_of(program);
  return std::ranges::count(kInterpreters, file.substr(0, file.find_first_of("0123456789."))) > 0;
}

// Whether `name` is the first argument, options apart, of an interpreter.
bool is_main_script(const std::string& process, const std::string& program, std::string_view name) {
  if (!is_interpreter(program)) return false;
  const std::vector<std::string> words =
      absl::StrSplit(read_file(process + "/cmdline").value_or(""), '\0');
  return *std::find_if(words.begin() + (words.size() > 1), words.end() - 1,
                       [](const std::string& word) { return !word.starts_with('-'); }) == name;
}

// "a/__pycache__/b.cpython-311.pyc" gives "a/b.py". A cache comes and goes with no change of code.
std::string source_of_cache(const std::string& path) {
  const std::string folder = folder_of(path), name = file_name_of(path);
  if (file_name_of(folder) != "__pycache__") return path;
  return real_path(cat(folder_of(folder), "/", name.substr(0, name.find('.')), ".py"));
}

class FileNotes {
 public:
  void note(const seccomp_notif& event) {
    const auto* call = std::ranges::find_if(kWatchedCalls, [&](const WatchedCall& one) {
      return one.architecture == event.data.arch && one.number == event.data.nr;
    });
    const auto& arguments = event.data.args;
    const std::string process = cat("/proc/", event.pid);
    const auto open_file = [&](std::uint64_t number) {
      const int descriptor = static_cast<int>(number);
      return descriptor == AT_FDCWD ? process + "/cwd" : cat(process, "/fd/", descriptor);
    };
    // The kernel starts the interpreter of a "#!" line with no call of its own.
    const std::string program = real_path(process + "/exe");
    if (program != own_program_) add(program, Use::binary);
    if (call->kind == WatchedCall::maps) {
      if ((arguments[3] & MAP_ANONYMOUS) == 0) add(real_path(open_file(arguments[4])), Use::binary);
      return;
    }
    char name[PATH_MAX + 1] = {};
    if (!peek(event, arguments[call->path], name, PATH_MAX)) return;
    if (starts_with_any(name, {"/proc/", "/dev/fd/", "/dev/std"})) return;
    const std::string folder = open_file(call->path == 1 ? arguments[0] : AT_FDCWD);
    const std::string path = name[0] == '\0' ? folder : path_in(folder, name);
    if (call->kind == WatchedCall::runs) return note_program(real_path(path));
    std::uint64_t flags = arguments[call->path + 1];
    if (call->kind == WatchedCall::opens_by_struct) peek(event, flags, &flags, sizeof flags);
    const std::string real = real_path(path);
    if ((flags & O_ACCMODE) != O_RDONLY) {
      written_.insert(real.empty() ? path_in(real_path(folder_of(path)), file_name_of(path))
                                   : real);
    } else if (!real.empty()) {
      add(source_of_cache(real), is_main_script(process, program, name) ? Use::script : Use::data);
    }
  }

  UsedFiles finish() {
    std::erase_if(used_.files, [&](const auto& file) {
      return file.second != Use::binary && written_.contains(file.first);
    });
    for (auto& [path, use] : used_.files) {
      if (use == Use::data && looks_like_code(path)) use = Use::script;
    }
    return std::move(used_);
  }

 private:
  bool peek(const seccomp_notif& event, std::uint64_t address, void* to, std::size_t size) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process.
    const iovec local{to, size}, remote{reinterpret_cast<void*>(address), size};
    if (::process_vm_readv(static_cast<pid_t>(event.pid), &local, 1, &remote, 1, 0) > 0)
      return true;
    if (errno != ESRCH && errno != EFAULT) {
      used_.gap = cat("a process could not be looked into (", std::strerror(errno), ")");
    }
    return false;
  }

  void note_program(const std::string& path) {
    add(path, Use::binary);
    if (!used_.files.contains(path)) return;
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    Elf32_Ehdr header{};
    if (::read(file.get(), &header, sizeof header) > 0 && header.e_machine == EM_ARM &&
        std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
      used_.gap = cat(path, " is a 32-bit Arm program, whose calls are not known");
    }
  }

  void add(const std::string& path, Use use) {
    if (starts_with_any(path, {"/proc/", "/sys/"}) || !is_regular_file(path)) return;
    Use& known = used_.files[path];
    known = std::max(known, use);
  }

  const std::string own_program_ = real_path(own_program_path());
  UsedFiles used_;
  std::set<std::string> written_;
};

void answer_calls(int listener, int done, FileNotes& notes) {
  while (true) {
    pollfd watched[] = {{listener, POLLIN, 0}, {done, POLLIN, 0}};
    ::poll(watched, 2, -1);
    if (watched[1].revents != 0) return;
    seccomp_notif event{};
    if ((watched[0].revents & POLLIN) == 0) continue;
    if (::ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &event) != 0) continue;
    notes.note(event);
    seccomp_notif_resp answer{.id = event.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ::ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
  }
}

}  // namespace

UsedFiles watch_files(const std::function<void()>& work) {
  FileNotes notes;
  const Descriptor done(::eventfd(0, EFD_CLOEXEC));
  std::promise<int> installed;
  std::future<int> result = installed.get_future();
  std::thread worker([&] {
    installed.set_value(done.is_open() ? install_watch_filter() : -EMFILE);
    work();
    ::eventfd_write(done.get(), 1);
  });
  const int number = result.get();
  if (number >= 0) answer_calls(Descriptor(number).get(), done.get(), notes);
  worker.join();
  if (number >= 0) return notes.finish();
  return {.gap = cat("this system does not let Lockstep watch a process (seccomp: ",
                     std::strerror(-number), ")")};
}

bool is_system_file(const std::string& path) {
  return !starts_with_any(path, {"/usr/src/", "/usr/local/src/"}) &&
         starts_with_any(path, {"/usr/", "/bin/", "/sbin/", "/lib/", "/lib32/", "/lib64/", "/etc/",
                                "/var/cache/", "/nix/store/"});
}

std::vector<std::string> interpreter_installations() {
  const char* const search_path = std::getenv("PATH");
  const std::vector<std::string> folders =
      absl::StrSplit(search_path == nullptr ? "" : search_path, ':');
  std::set<std::string> found;
  for (const std::string& folder : folders) {
    if (!folder.starts_with('/') || is_system_file(real_path(folder) + "/")) continue;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
      if (!is_interpreter(entry.path())) continue;
      // A virtual environment's interpreter is a link into another installation.
      for (const std::string& home : {real_path(folder), folder_of(real_path(entry.path()))}) {
        if (home.ends_with("/bin") || home.ends_with("/shims")) found.insert(folder_of(home));
      }
    }
  }
  return {found.begin(), found.end()};
}

std::vector<std::string> own_libraries() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info* library, std::size_t, void* list) {
    std::string path = real_path(library->dlpi_name);
    if (!path.empty()) static_cast<std::vector<std::string>*>(list)->push_back(std::move(path));
    return 0;
  };
  ::dl_iterate_phdr(add, &paths);
  return paths;
}

std::string real_path(const std::string& path) {
  char real[PATH_MAX];
  return ::realpath(path.c_str(), real) == nullptr ? "" : real;
}

}  // namespace lockstep
