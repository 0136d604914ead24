#include "verify/certify/gate_context.h"

#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/host.h"
#include "base/text.h"
#include "oracle/remote/fresh_process.h"
#include "verify/certify/shell_line.h"

namespace lockstep {
namespace {

constexpr std::size_t kRecordedOutputBytes = 16'000;

GateContext::Placeholders placeholders_of(const GateContext& context) {
  return {{"{package}", context.package_folder},
          {"{plan}", context.plan_folder},
          {"{evidence}", context.evidence_folder}};
}

}  // namespace

std::string GateContext::expand(const std::string& text, bool for_shell, Placeholders more) const {
  for (const auto& placeholder : placeholders_of(*this)) more.push_back(placeholder);
  if (for_shell) {
    for (auto& [name, value] : more) value = shell_quoted(value);
  }
  return absl::StrReplaceAll(text, more);
}

std::vector<std::string> GateContext::expand(const GateCommand& command,
                                             const Placeholders& more) const {
  std::vector<std::string> words;
  if (command.is_shell_line) words = strict_shell();
  hider = hider_of_failure(command);
  for (const std::string& word : command.words) {
    words.push_back(expand(word, command.is_shell_line, more));
  }
  return words;
}

std::string GateContext::path(const std::string& text) const {
  return inputs.emplace_back(path_in(plan_folder, expand(text)));
}

std::string GateContext::portable(const std::string& text) const {
  Placeholders places = {{scratch_folder, "{scratch}"}};
  if (lockstep == own_program_path()) places.emplace_back(lockstep, "lockstep");
  for (const auto& [name, value] : placeholders_of(*this)) {
    if (value.size() > 1) places.emplace_back(value, name);
  }
  // The text may be JSON, which spells some paths otherwise.
  for (const auto& [path, name] : Placeholders(places)) {
    const std::string quoted = json_string(path);
    places.emplace_back(quoted.substr(1, quoted.size() - 2), name);
  }
  return absl::StrReplaceAll(text, places);
}

absl::StatusOr<std::string> GateContext::new_folder() const {
  return create_unique_folder(scratch_folder);
}

absl::StatusOr<ProcessOptions> GateContext::in_blank_profile(std::vector<std::string> words) const {
  LOCKSTEP_ASSIGN(const std::string home, new_folder());
  ProcessOptions options{.command = std::move(words), .folder = home};
  options.environment = environment_names();
  std::erase(options.environment, "PATH");
  options.environment.insert(
      options.environment.end(),
      {"HOME=" + home, "TMPDIR=" + scratch_folder, "LANG=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1"});
  return options;
}

std::vector<std::string> GateContext::lockstep_command(const std::string& verb,
                                                       const GateRuntime& runtime,
                                                       const std::string& option) const {
  std::vector<std::string> words = {lockstep, verb};
  if (!runtime.spelling.empty()) {
    if (!option.empty()) words.push_back(option);
    words.push_back(expand(runtime.spelling, holds_shell_line(runtime.spelling)));
  }
  if (!runtime.media.empty()) words.insert(words.end(), {"--media", path(runtime.media)});
  return words;
}

Runtime GateContext::served(const GateRuntime& runtime) const {
  const auto start = [this, name = runtime.spelling,
                      words = lockstep_command(
                          "serve", runtime)]() -> absl::StatusOr<std::unique_ptr<OracleAdapter>> {
    LOCKSTEP_ASSIGN(ProcessOptions blank, in_blank_profile(words));
    return runtime_of_process(name, std::move(blank), timeout).start_adapter();
  };
  return Runtime(runtime.spelling, start).controlled_by(control);
}

absl::StatusOr<ProcessResult> GateContext::run(const ProcessOptions& options,
                                               JsonWriter& record) const {
  LOCKSTEP_ASSIGN(ProcessResult result, run_process(options, timeout));
  const std::size_t cut =
      result.output.size() - std::min(result.output.size(), kRecordedOutputBytes);
  record.field("command", portable(join(options.command, " ")));
  record.field("exit_status", result.exit_status);
  record.field("output", portable(result.output.substr(cut)));
  record.field("errors", portable(result.error_tail));
  return result;
}

absl::StatusOr<ProcessResult> GateContext::run_blank(std::vector<std::string> words,
                                                     JsonWriter& record) const {
  LOCKSTEP_ASSIGN(const ProcessOptions options, in_blank_profile(std::move(words)));
  return run(options, record);
}

}  // namespace lockstep
