#include "oracle/target/native/back_end.h"

#include <sys/stat.h>

#include "base/cat.h"
#include "base/json_document.h"
#include "oracle/target/native/native_debuggee.h"
#include "oracle/target/profile.h"

namespace lockstep::native {
namespace {

using target::Profile;

// Why Linux would not run it as the user expects; empty if it would.
std::string obstacle_to(const target::Module& program) {
  struct stat status {};
  if (!program.is_elf) {
    return "is not a Linux program. Name the real program here, and put a launcher script in "
           "\"start\"";
  }
  if (!program.is_x86) return "is not for x86-64 or x86; run it in an emulator, under gdb:";
  if (::stat(program.path.c_str(), &status) != 0 ||
      (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) == 0) {
    return "is not executable; run chmod +x on it";
  }
  if ((status.st_mode & (S_ISUID | S_ISGID)) != 0) {
    return "is setuid or setgid, and Linux protects such a program from tracing; use a copy made "
           "with cp, which drops the bit";
  }
  if (!program.interpreter.empty() && !path_exists(program.interpreter)) {
    return cat("needs the loader ", program.interpreter, ", which is not installed",
               program.word_size == 4 ? "; Debian has it in libc6-i386" : "");
  }
  return "";
}

class NativeBackEnd final : public target::BackEnd {
 public:
  NativeBackEnd() {
    engine = "native";
    can_copy = true;
  }

  void read(const JsonNode& root, Profile& profile) override {
    if (!root["program"].required().exists()) return;
    if (const std::string why = obstacle_to(profile.program()); !why.empty()) {
      root["program"].fail(cat(profile.program().path, " ", why));
    }
    registers = target::register_spellings(Thread::register_names(profile.program().word_size));
    if (profile.launch.command.empty()) profile.launch.command = {{"${program}", root.place()}};
  }

  [[nodiscard]] absl::StatusOr<std::unique_ptr<target::Debuggee>> start(
      const Profile& profile, target::Variables variables,
      std::chrono::milliseconds timeout) const override {
    LOCKSTEP_ASSIGN(auto prepared, profile.launch.prepare(variables, profile.program().word_size));
    NativeDebuggee::Settings settings{&profile.program(), timeout,
                                      profile.has_hardware_breakpoints};
    if (profile.launch.has_virtual_clock) settings.seed = variables.at("seed");
    return NativeDebuggee::start(std::move(prepared), settings);
  }
};

}  // namespace

std::unique_ptr<target::BackEnd> make_back_end() { return std::make_unique<NativeBackEnd>(); }

}  // namespace lockstep::native
