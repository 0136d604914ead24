#include "base/os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <tuple>

#include <unistd.h>
#include "base/cat.h"
#include "base/os/call_guard.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

struct LoadedLibraries {
  std::mutex mutex;
  // The folder counts, since a library may look for others beside itself.
  std::map<std::tuple<std::string, dev_t, ino_t>, void*> handles;
  std::vector<locale_t (*)(locale_t)> locale_setters;
};

LoadedLibraries& loaded_libraries() {
  static auto* const libraries = new LoadedLibraries;
  return *libraries;
}

std::mutex loading_mutex;

template <class Function>
Function* function_in(void* handle, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(handle, name));
}

// A namespace's own runtimes know nothing of the program's handlers, threads or end.
void connect_runtimes(void* runtimes) {
  using Handler = void(void*);
  function_in<int(Handler*, void*, void*)>(runtimes, "__cxa_atexit")([](void*) { notice_exit(); },
                                                                     nullptr, nullptr);
  function_in<int(Handler*, void*)>(runtimes, "__cxa_at_quick_exit")([](void*) { notice_exit(); },
                                                                     nullptr);
  function_in<std::new_handler(std::new_handler)>(
      runtimes, "_ZSt15set_new_handlerPFvvE")(std::get_new_handler());
  auto* flush = function_in<int(std::FILE*)>(runtimes, "fflush");
  ::on_exit([](int, void* call) { reinterpret_cast<decltype(flush)>(call)(nullptr); },
            reinterpret_cast<void*>(flush));
  LoadedLibraries& loaded = loaded_libraries();
  const std::lock_guard lock(loaded.mutex);
  loaded.locale_setters.push_back(function_in<locale_t(locale_t)>(runtimes, "uselocale"));
  ++Library::generation;
}

absl::StatusOr<void*> load_apart(const std::string& path, bool is_first) {
  void* handle = nullptr;
  if (is_first && (::dlsym(RTLD_DEFAULT, "__asan_init") != nullptr ||
                   ::dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr)) {
    // A sanitizer cannot be loaded twice, so the library that it watches stays beside it.
    handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  } else {
    // The runtimes come first, for a library that uses them without naming them.
    void* const runtimes = ::dlmopen(LM_ID_NEWLM, "libstdc++.so.6", RTLD_NOW);
    Lmid_t space = 0;
    if (runtimes == nullptr || ::dlinfo(runtimes, RTLD_DI_LMID, &space) != 0) {
      return bad_input(cat("one process cannot keep so many plug-ins apart: ", ::dlerror()));
    }
    connect_runtimes(runtimes);
    handle = ::dlmopen(space, path.c_str(), RTLD_NOW | RTLD_DEEPBIND);
  }
  if (handle != nullptr) return handle;
  return bad_input(cat("not a plug-in that this machine can load: ", ::dlerror()));
}

}  // namespace

absl::StatusOr<Library> Library::open(const std::string& path) {
  // An absolute path, or the loader would search the system's library folders.
  const std::string absolute = absolute_path(path);
  struct stat file {};
  if (::stat(absolute.c_str(), &file) != 0) return errno_failure(path);
  const std::lock_guard lock(loading_mutex);
  auto& handles = loaded_libraries().handles;
  const std::tuple key(relative_path(folder_of(absolute), "/"), file.st_dev, file.st_ino);
  if (!handles.contains(key)) {
    const absl::StatusOr<void*> handle = load_apart(absolute, handles.empty());
    LOCKSTEP_TRY(at_place(path, handle.status()));
    handles[key] = *handle;
  }
  return Library(handles[key]);
}

void* Library::symbol(const char* name) const { return ::dlsym(handle_, name); }

std::vector<std::string> Library::files() const {
  std::vector<std::string> files;
  link_map* entry = nullptr;
  ::dlinfo(handle_, RTLD_DI_LINKMAP, &entry);
  for (; entry != nullptr; entry = entry->l_next) files.push_back(absolute_path(entry->l_name));
  return files;
}

void Library::prepare_thread() {
  LoadedLibraries& loaded = loaded_libraries();
  const std::lock_guard lock(loaded.mutex);
  // Only the C library that starts a thread gives it the tables behind isdigit and toupper.
  for (const auto use_locale : loaded.locale_setters) use_locale(LC_GLOBAL_LOCALE);
}

absl::StatusOr<Library> Library::open_shared(const std::string& path) {
  void* const handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return bad_input(::dlerror());
  return Library(handle);
}

void* own_symbol(const char* name) { return ::dlsym(RTLD_DEFAULT, name); }

std::uint64_t own_entry_point() { return ::getauxval(AT_ENTRY); }

}  // namespace lockstep
