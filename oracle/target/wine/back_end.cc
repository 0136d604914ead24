#include "oracle/target/wine/back_end.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/os/file_watch.h"
#include "oracle/target/profile.h"
#include "oracle/target/wine/prefix.h"
#include "oracle/target/wine/registry.h"
#include "oracle/target/wine/wine_debuggee.h"

namespace lockstep::wine {
namespace {

using target::Module;
using target::Profile;

constexpr char kGameFolder[] = "drive_c/game";
constexpr std::uintmax_t kLargestGameFolder = std::uintmax_t{2} << 30;
constexpr std::int64_t kClockUnitsInASecond = 10'000'000;
constexpr std::int64_t kIdleTicksInASecond = 60;

// Why Wine would not run it as the user expects; empty if it would.
std::string obstacle_to(const Module& program) {
  if (program.is_elf) return "is a Linux program; run it under native:";
  if (!program.is_pe)
    return "is no 32-bit or 64-bit Windows program; `lockstep new --profile` says what it is";
  if (program.is_library)
    return R"(is a DLL; name the program that loads it here, and the DLL under "libraries")";
  if (program.is_managed) return "is a .NET program, whose code and values have no fixed addresses";
  return program.is_x86 ? "" : "is not for x86-64 or x86";
}

// The file of that name in any case, as Windows would find it; empty if there is none.
std::string find_in_any_case(const std::string& folder, const std::string& name) {
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    if (absl::EqualsIgnoreCase(file->path().filename().string(), name)) return file->path();
  }
  return "";
}

class WineBackEnd final : public target::BackEnd {
 public:
  WineBackEnd() {
    engine = "wine";
    own_keys = {"folder", "registry", "tick_rate"};
    exit_functions = {"ntdll!RtlExitUserProcess"};
    takes_input = true;
  }

  void read(const JsonNode& root, Profile& profile) override {
    const Module& program = profile.program();
    const std::string why =
        root["program"].required().exists() ? obstacle_to(program) : "is missing";
    const absl::Status found =
        why.empty() ? find_wine(program.word_size) : bad_input(cat(program.path, " ", why));
    if (!found.ok()) return root["program"].fail(message_of(found));

    registers = target::register_spellings(native::Thread::register_names(program.word_size));
    registers.insert(registers.end(),
                     {std::string(WineDebuggee::kIdle), std::string(WineDebuggee::kMenu)});
    if (program.word_size == 8) {
      profile.calls->arguments = {"rcx", "rdx", "r8", "r9"};
      profile.calls->spare_words = 4;
    }
    profile.symbols.linked_libraries = [this, &program] { return libraries_of(program); };
    read_folder(root["folder"], root["program"], program);
    read_timing(root, profile);
    registry_ = Registry::read(root["registry"]);
    can_copy = root["copies"].exists();
    if (profile.launch.command.empty()) profile.launch.command = {{"${program}", root.place()}};
    for (target::LaunchPlan::File& file : profile.launch.files)
      file.name.text = path_in(kGameFolder, file.name.text);
  }

  [[nodiscard]] absl::Status validate(const target::Variables& variables) const override {
    return registry_.validate(variables);
  }

  [[nodiscard]] absl::StatusOr<std::unique_ptr<target::Debuggee>> start(
      const Profile& profile, target::Variables variables,
      std::chrono::milliseconds timeout) const override {
    variables["program"] = windows_path_;
    LOCKSTEP_ASSIGN(auto prepared, profile.launch.prepare(variables, profile.program().word_size));
    const std::string prefix = variables.at("home");
    const std::string agent = path_in(prefix, std::string(Agent::kFileName));
    LOCKSTEP_TRY(write_file(agent, agent_.bytes));
    LOCKSTEP_TRY(add_fresh_prefix(wine_, prefix));
    LOCKSTEP_TRY(registry_.add_to(prefix, variables));
    LOCKSTEP_TRY(copy_game(profile.program(), path_in(prefix, kGameFolder)));

    ProcessOptions& process = prepared.process;
    const std::vector<std::string> settings = prefix_environment(wine_, prefix);
    process.environment.insert(process.environment.begin(), settings.begin(), settings.end());
    process.environment.push_back("LD_PRELOAD=" + agent);
    process.command.insert(process.command.begin(), wine_.loader.path);
    process.folder = folder_of(path_in(path_in(prefix, kGameFolder), program_in_folder_));

    WineDebuggee::Plan plan = plan_;
    plan.seed = static_cast<std::uint64_t>(parse_number(variables.at("seed")).value_or(0));
    auto debuggee = std::make_unique<WineDebuggee>(
        WineDebuggee::Settings{&wine_.loader, timeout, profile.has_hardware_breakpoints,
                               variables.at("seed")},
        plan);
    LOCKSTEP_TRY(debuggee->launch(std::move(prepared)));
    return debuggee;
  }

 private:
  absl::Status find_wine(std::size_t word_size) {
    LOCKSTEP_ASSIGN(wine_, Installation::find(word_size));
    LOCKSTEP_ASSIGN(agent_, Agent::for_word_size(word_size));
    const std::string path = path_in(wine_.library_folder, "kernel32.dll");
    LOCKSTEP_ASSIGN(const std::string bytes, read_file(path));
    LOCKSTEP_ASSIGN(const Module kernel, Module::read(bytes, path));
    plan_.agent = &agent_;
    plan_.kernel_entry_point = kernel.entry_point;
    return absl::OkStatus();
  }

  // Its imports, and those to which Windows' own libraries pass calls on.
  [[nodiscard]] std::vector<std::string> libraries_of(const Module& program) const {
    std::vector<std::string> names = program.imports;
    names.insert(names.end(), {"kernel32.dll", "kernelbase.dll", "ntdll.dll", "user32.dll"});
    std::vector<std::string> paths;
    for (const std::string& name : names) {
      const std::string own = find_in_any_case(folder_of(program.path), name);
      paths.push_back(own.empty() ? path_in(wine_.library_folder, name) : own);
    }
    return paths;
  }

  void read_timing(const JsonNode& root, Profile& profile) {
    // The agent has the clock, since Wine's own waits must stay real.
    plan_.has_virtual_clock =
        std::exchange(profile.launch.has_virtual_clock, false) || !root["clock"].exists();
    plan_.ticks_when_idle = !root["tick"].exists();
    if (plan_.ticks_when_idle)
      profile.tick = {Address::of_variable(std::string(WineDebuggee::kIdle))};
    if (!plan_.has_virtual_clock && root["tick_rate"].exists())
      root["tick_rate"].fail("this needs the virtual clock");
    if (!plan_.has_virtual_clock || (!plan_.ticks_when_idle && !root["tick_rate"].exists())) return;
    const std::int64_t rate = root["tick_rate"].integer_or(kIdleTicksInASecond, 1, 10'000);
    // Rounded up, so that the last tick of a second reaches it.
    plan_.tick_length = static_cast<unsigned>((kClockUnitsInASecond + rate - 1) / rate);
  }

  void read_folder(const JsonNode& node, const JsonNode& program_node, const Module& program) {
    const std::string own = real_path(folder_of(program.path));
    program_in_folder_ = program.name();
    if (node.is(JsonNode::Kind::string)) {
      folder_ = real_path(path_in(folder_of(node.file()), node.string()));
      program_in_folder_ = relative_path(path_in(own, program.name()), folder_);
      if (program_in_folder_.starts_with("../"))
        return node.fail(cat(folder_, " does not hold the program"));
    } else if (node.boolean_or(own != real_path(wine_.library_folder))) {
      folder_ = own;
    }
    windows_path_ = "C:\\game\\" + program_in_folder_;
    std::ranges::replace(windows_path_, '/', '\\');
    if (folder_.empty()) return;

    const JsonNode place = node.exists() ? node : program_node;
    const std::string remedy =
        R"(; give the game a folder of its own, or set "folder": false for the program alone)";
    absl::StatusOr<std::vector<std::string>> files = list_files(folder_);
    if (!files.ok()) return place.fail(message_of(files.status()) + remedy);
    std::uintmax_t size = 0;
    for (const std::string& file : *files) {
      std::error_code ignored;
      size += is_regular_file(file) ? std::filesystem::file_size(file, ignored) : 0;
    }
    if (size > kLargestGameFolder)
      place.fail(cat(folder_, " has more than 2 GiB, and each reset would copy it", remedy));
    files_ = *std::move(files);
  }

  // A copy, so that the game's saves and scores reach neither the next run nor the original.
  [[nodiscard]] absl::Status copy_game(const Module& program, const std::string& copy) const {
    namespace fs = std::filesystem;
    const auto add = [&](const std::string& source, const std::string& name) -> absl::Status {
      const std::string target = path_in(copy, name);
      LOCKSTEP_TRY(create_folders(folder_of(target)));
      std::error_code error;
      // The profile's own "files" are there already. Files from a disc are read-only.
      if (fs::copy_file(source, target, fs::copy_options::skip_existing, error)) {
        fs::permissions(target, fs::perms::owner_write, fs::perm_options::add, error);
      }
      return error ? bad_input(cat("cannot copy ", source, ": ", error.message()))
                   : absl::OkStatus();
    };
    for (const std::string& file : files_) {
      if (is_regular_file(file)) LOCKSTEP_TRY(add(file, file.substr(folder_.size() + 1)));
    }
    return add(program.path, program_in_folder_);
  }

  Installation wine_;
  Agent agent_;
  WineDebuggee::Plan plan_;
  Registry registry_;
  std::string folder_;  // Empty if the program goes alone.
  std::vector<std::string> files_;
  std::string program_in_folder_;
  std::string windows_path_;
};

}  // namespace

std::unique_ptr<target::BackEnd> make_back_end() { return std::make_unique<WineBackEnd>(); }

}  // namespace lockstep::wine
