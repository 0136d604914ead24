#include "oracle/target/dos/back_end.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/embedded.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/os/file_watch.h"
#include "base/text.h"
#include "canonical/canonical_json.h"
#include "oracle/clock/virtual_clock.h"
#include "oracle/target/dos/dos_debuggee.h"
#include "oracle/target/dos/drive.h"
#include "oracle/target/dos/helper_program.h"
#include "oracle/target/dos/settings.h"
#include "oracle/target/profile.h"

namespace lockstep {
std::span<const EmbeddedFile> dos_libraries();
}

namespace lockstep::dos {
namespace {

using target::Module;
using target::Profile;
using target::Template;
using target::Variables;

// Within a run's home folder.
constexpr char kDriveFolder[] = "C";
constexpr char kHelperFile[] = "Y/~HELPER.COM";
constexpr char kLibraryFile[] = "dos.so";
constexpr char kConfigurationFile[] = "dosbox.conf";

constexpr std::size_t kLongestArguments = 126;
constexpr std::int64_t kVgaFrameRate = 70;

// Why DOS would not run it as the user expects; empty if it would.
std::string obstacle_to(std::string_view bytes) {
  constexpr std::size_t kNewHeaderPointer = 0x3C;
  if (bytes.starts_with("\177ELF")) return "is a Linux program; run it under native:";
  if (bytes.empty()) return "is empty";
  if (!bytes.starts_with("MZ") || bytes.size() < kNewHeaderPointer + 4) return "";
  const std::uint64_t header = target::word_at(bytes, kNewHeaderPointer, 4, false);
  const bool is_for_windows = header < bytes.size() &&
                              bytes.substr(header).starts_with(std::string_view("PE\0\0", 4)) &&
                              bytes.substr(0, header).find("DOS mode") != std::string_view::npos;
  return is_for_windows ? "is a Windows program; run it under wine:" : "";
}

std::string find_dosbox() {
  const char* const path = std::getenv("PATH");
  for (const absl::string_view folder : absl::StrSplit(path == nullptr ? "" : path, ':')) {
    const std::string file = cat(folder, "/dosbox");
    if (is_regular_file(file)) return real_path(file);
  }
  return "";
}

// A segment register stands for its base, which holds in protected mode too.
std::optional<absl::StatusOr<Address>> start_of_segment(std::string_view spelling) {
  if (spelling == "$psp") return Address::of_variable(DosDebuggee::kPrefix);
  if (spelling == "$base") return Address::in_module(0, 0);
  if (spelling.size() == 3 && spelling.starts_with('$') && spelling.ends_with('s')) {
    return Address::of_variable(cat(spelling.substr(1), "_base"));
  }
  if (!spelling.starts_with("($psp") && !spelling.starts_with("($base")) return std::nullopt;
  return bad_input("$psp and $base are linear addresses; write $base+SEGMENT:OFFSET");
}

// "$int21" is where that interrupt's vector points.
std::optional<Address> interrupt_handler(const std::string& name) {
  const std::optional<std::string> number =
      name.starts_with("$int") && name.size() == 6 ? from_hex(name.substr(4)) : std::nullopt;
  if (!number) return std::nullopt;
  const Address vector(std::uint64_t{4} * static_cast<std::uint8_t>(number->front()));
  const NumberType word{.width = 2};
  const Address segment = vector.plus(2).number_at(word);
  return segment.with(Address::Operation::times, Address(16))
      .with(Address::Operation::add, vector.number_at(word));
}

class DosBackEnd final : public target::BackEnd {
 public:
  DosBackEnd() {
    engine = "dos";
    own_keys = {"folder", "machine", "autoexec", "tick_rate"};
    registers = Guest::register_names();
    registers.insert(registers.end(), {DosDebuggee::kPrefix, "pc"});
    can_copy = takes_input = has_screen = shares_files = true;
  }

  void read(const JsonNode& root, Profile& profile) override {
    if (!root["program"].required().exists()) return;
    machine_ = MachineSettings::read(root["machine"]);
    read_launch(root, profile.launch);
    if (const absl::Status status = read_files(root, profile); !status.ok()) {
      root[root["folder"].exists() ? "folder" : "program"].fail(message_of(status));
    }
    plan_.tick_rate =
        static_cast<std::uint32_t>(root["tick_rate"].integer_or(kVgaFrameRate, 1, 1000));
    if (!root["tick"].exists()) profile.tick = {Address(DosDebuggee::kTimer)};
    if (root["tick"].exists() && root["tick_rate"].exists()) {
      root["tick_rate"].fail(R"(this is for a profile with no "tick")");
    }
    profile.exit.functions = {Address(DosDebuggee::kEnd)};
    profile.exit.status = Address::of_variable(DosDebuggee::kExitStatus);
  }

  void complete(MapContext& context) const override {
    context.pointer.width = 2;
    context.bank_shift = 4;
    context.segment_start = start_of_segment;
    context.symbol = [usual = context.symbol](const std::string& name) {
      const std::optional<Address> handler = interrupt_handler(name);
      return handler ? *handler : usual(name);
    };
  }

  [[nodiscard]] absl::Status validate(const Variables& variables) const override {
    return autoexec(variables).status();
  }

  [[nodiscard]] absl::StatusOr<std::unique_ptr<target::Debuggee>> start(
      const Profile& profile, Variables variables,
      std::chrono::milliseconds timeout) const override {
    LOCKSTEP_ASSIGN(auto prepared, profile.launch.prepare(variables, dosbox_.word_size));
    const std::string home = variables.at("home");
    LOCKSTEP_TRY(drive_.copy_to(path_in(home, kDriveFolder)));
    LOCKSTEP_ASSIGN(const std::string lines, autoexec(variables));
    LOCKSTEP_TRY(write_file(path_in(home, kConfigurationFile), machine_.configuration() + lines));
    LOCKSTEP_TRY(write_file(path_in(home, MachineSettings::kKeyMapFile), key_map()));
    LOCKSTEP_TRY(write_file(path_in(home, kHelperFile), helper_program()));
    LOCKSTEP_TRY(write_file(path_in(home, kLibraryFile), dos_libraries().front().bytes));

    ProcessOptions& process = prepared.process;
    process.command = {dosbox_.path, "-conf", path_in(home, kConfigurationFile)};
    process.environment.insert(process.environment.end(),
                               {"SDL_VIDEODRIVER=dummy", "SDL_AUDIODRIVER=dummy", "TZ=UTC",
                                "LD_PRELOAD=" + path_in(home, kLibraryFile)});
    const auto seed = static_cast<std::uint64_t>(parse_number(variables.at("seed")).value_or(0));
    LOCKSTEP_TRY(add_virtual_clock(dosbox_.path, dosbox_.word_size, seed, home, process));
    LOCKSTEP_ASSIGN(auto host,
                    native::NativeDebuggee::start(std::move(prepared), {&dosbox_, timeout}));
    return DosDebuggee::start(std::move(host), plan_);
  }

 private:
  // The command and the environment are the guest's, and the files are those of its drive.
  void read_launch(const JsonNode& root, target::LaunchPlan& launch) {
    if (root["clock"].exists() && !launch.has_virtual_clock) {
      root["clock"].fail("under dos: the clock is always virtual");
    }
    launch.has_virtual_clock = false;  // It is DOSBox that gets it.
    if (!launch.command.empty()) {
      if (launch.command.front().text != "${program}") {
        root["start"].fail(R"(under dos: this is "${program}" and its arguments)");
      }
      arguments_.assign(launch.command.begin() + 1, launch.command.end());
    }
    launch.command = {{"dosbox", root.place()}};
    for (const auto& [name, value] : std::exchange(launch.environment, {})) {
      commands_.push_back(value.value_or(Template()));
      commands_.back().text.insert(0, cat("set ", name, "="));
    }
    for (const JsonNode& line : root["autoexec"].items()) commands_.push_back(Template::read(line));
    for (target::LaunchPlan::File& file : launch.files) {
      if (!is_dos_path(file.name.text))
        root["files"][file.name.text].fail("DOS cannot spell this name");
      file.name.text = path_in(kDriveFolder, absl::AsciiStrToUpper(file.name.text));
    }
  }

  absl::Status read_files(const JsonNode& root, Profile& profile) {
    const std::string& program = profile.program().path;
    LOCKSTEP_ASSIGN(const std::string bytes, read_file(program));
    if (const std::string why = obstacle_to(bytes); !why.empty()) {
      return bad_input(cat(program, " ", why));
    }
    const JsonNode folder = root["folder"];
    LOCKSTEP_ASSIGN(drive_, Drive::read(folder.is(JsonNode::Kind::string)
                                            ? path_in(folder_of(folder.file()), folder.string())
                                        : folder.boolean_or(true) ? folder_of(program)
                                                                  : "",
                                        program));
    plan_ = {file_name_of(drive_.program()), bytes.starts_with("MZ") || bytes.starts_with("ZM"),
             machine_.ram_size(), machine_.has_expanded_memory()};

    const std::string path = find_dosbox();
    if (path.empty())
      return bad_input("dos: needs the program dosbox; install it (Debian: dosbox)");
    LOCKSTEP_ASSIGN(const std::string emulator, read_file(path));
    LOCKSTEP_ASSIGN(dosbox_, Module::read(emulator, path));
    if (!dosbox_.is_elf || dosbox_.word_size != 8 ||
        emulator.find("SDL_SetVideoMode") == std::string::npos) {
      return bad_input(cat(path, " is not DOSBox 0.74 for x86-64, which dos: needs"));
    }
    JsonWriter more;
    more.begin_object().key("dosbox").begin_object().field("sha256", sha256(emulator).hex());
    more.end_object().key("drive").begin_object().field("sha256", drive_.hash().hex()).end_object();
    if (root["machine"].exists()) more.key("machine").raw(root["machine"].json());
    std::string& provenance = profile.hello.provenance;
    LOCKSTEP_ASSIGN(provenance,
                    canonical_json(cat(more.text(), ",", provenance.substr(1)), "provenance"));
    return absl::OkStatus();
  }

  [[nodiscard]] absl::StatusOr<std::string> autoexec(const Variables& variables) const {
    const auto expand = [&](const Template& given) -> absl::StatusOr<std::string> {
      LOCKSTEP_ASSIGN(std::string text, given.expand(variables));
      if (text.find_first_of("\r\n") == std::string::npos) return text;
      return bad_input(cat(given.place, ": expected one line"));
    };
    const std::string helper = "Y:\\" + file_name_of(kHelperFile);
    const std::string& program = drive_.program();
    const std::string folder = program.substr(0, program.rfind('/') + 1);
    std::string lines = cat("@echo off\nmount c ", kDriveFolder, "\nmount y ",
                            folder_of(kHelperFile), "\nc:\n", helper, "\n");
    if (!folder.empty()) {
      lines += cat("cd \\", absl::StrReplaceAll(folder.substr(0, folder.size() - 1), {{"/", "\\"}}),
                   "\n");
    }
    lines += "cls\n";
    for (const Template& command : commands_) {
      LOCKSTEP_ASSIGN(const std::string line, expand(command));
      lines += line + "\n";
    }
    std::string arguments;
    for (const Template& argument : arguments_) {
      LOCKSTEP_ASSIGN(const std::string word, expand(argument));
      arguments += " " + word;
      if (arguments.size() > kLongestArguments) {
        return bad_input(cat(argument.place, ": DOS takes at most ", kLongestArguments,
                             " characters of arguments"));
      }
    }
    return cat(lines, plan_.name, absl::StrReplaceAll(arguments, {{"%", "%%"}}), "\n", helper,
               " END\nexit\n");
  }

  Module dosbox_;
  MachineSettings machine_;
  Drive drive_;
  DosDebuggee::Plan plan_;
  std::vector<Template> commands_;
  std::vector<Template> arguments_;
};

}  // namespace

std::unique_ptr<target::BackEnd> make_back_end() { return std::make_unique<DosBackEnd>(); }

}  // namespace lockstep::dos
