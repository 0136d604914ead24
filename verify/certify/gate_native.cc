
#include <algorithm>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/host.h"
#include "verify/certify/gate_context.h"

namespace lockstep {
namespace {

struct Processor {
  std::string_view name_start;
  int elf_machine;
};

// The numbers are ELF's e_machine.
constexpr Processor kProcessors[] = {{"x86_64", 62}, {"x86_64", 3},  {"i686", 3},  {"aarch64", 183},
                                     {"arm", 40},    {"riscv", 243}, {"s390", 22}, {"ppc64", 21}};

// What systems that imitate Linux put in its release or version: WSL 1, the BSDs, illumos, gVisor.
constexpr std::string_view kLayerMarks[] = {
    "-Microsoft", "FreeBSD", "NetBSD", "BrandZ", "gvisor", "Sun Jan 10 15:06:54 PST 2016"};

void write_host(JsonWriter& record) {
  const HostNames host = host_names();
  record.key("host").begin_object().field("system", host.system).field("release", host.release);
  record.field("version", host.version).field("machine", host.machine).end_object();
}

absl::Status observe_linux(const GateCommand& command, const GateContext& context,
                           JsonWriter& record) {
  const std::vector<std::string> words = context.expand(command);
  LOCKSTEP_ASSIGN(const Descriptor program, Descriptor::open(words[0]));
  unsigned char head[20] = {};
  LOCKSTEP_ASSIGN(const std::string_view start,
                  read_most(program.get(), {reinterpret_cast<char*>(head), sizeof head}, words[0]));
  write_host(record);
  const bool is_elf = start.starts_with("\177ELF");
  const bool is_script = start.starts_with("#!");
  record.field("format", is_elf ? "elf" : is_script ? "script" : "other");
  if (!is_elf) return absl::OkStatus();
  const bool is_big_endian = head[5] == 2;
  record.field("elf_machine", is_big_endian ? head[18] << 8 | head[19] : head[19] << 8 | head[18]);
  return context.run_blank(words, record).status();
}

GateObserver read_linux(const JsonNode& settings, bool) {
  allow_settings(settings, {"command"});
  const GateCommand command = GateCommand::read(settings["command"], {});
  const std::string program =
      command.words.empty() || command.is_shell_line ? "" : command.words[0];
  if (!program.starts_with("{package}/") || !is_plain_relative_path(program)) {
    settings["command"].fail("must be a list of words whose first is a program in {package}/");
  }
  return std::bind_front(observe_linux, command);
}

void judge_linux(const JsonNode& observed, const Digest&, Judgement& judgement) {
  const JsonNode host = observed["host"];
  const std::string system = cat(host["system"].string(), " ", host["release"].string());
  const std::string kernel = cat(system, " ", host["version"].string());
  const std::string machine = host["machine"].string();
  const std::string format = observed["format"].string();
  const auto marks_kernel = [&](std::string_view mark) { return kernel.find(mark) != kernel.npos; };
  const auto runs_program = [&](const Processor& processor) {
    return machine.starts_with(processor.name_start) &&
           observed["elf_machine"].integer() == processor.elf_machine;
  };
  if (host["system"].string() != "Linux" || std::ranges::any_of(kLayerMarks, marks_kernel)) {
    judgement.lower(GateStatus::pending, cat("it needs Linux itself, and this is ", kernel));
  } else if (format == "script") {
    judgement.lower(GateStatus::blocked, "the program is a script, which could start anything");
  } else if (format != "elf") {
    judgement.lower(GateStatus::fail, "the program is not a Linux program");
  } else if (std::ranges::none_of(kProcessors, runs_program)) {
    judgement.lower(GateStatus::pending, cat("the program is not for this processor, ", machine));
  } else {
    expect_exit(observed, 0, judgement);
    judgement.limits.push_back(cat("ran on ", system, " on ", machine, "; no other is implied"));
  }
}

GateObserver read_windows(const JsonNode& settings, bool) {
  if (!settings.is(JsonNode::Kind::null)) allow_settings(settings, {});
  return [](const GateContext&, JsonWriter& record) {
    write_host(record);
    return absl::OkStatus();
  };
}

// Lockstep has no Windows build, so no record can come from that system.
void judge_windows(const JsonNode& observed, const Digest&, Judgement& judgement) {
  judgement.lower(GateStatus::pending, cat("it needs Windows itself, and this is ",
                                           observed["host"]["system"].string()));
}

}  // namespace

const GateKind kLinuxNativeGate = {"linux_native", read_linux, judge_linux};
const GateKind kWindowsNativeGate = {"windows_native", read_windows, judge_windows};

}  // namespace lockstep
