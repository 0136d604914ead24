#include "evidence/claims/signature.h"

#include <cstdio>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/ipc/delegate.h"
#include "base/os/ipc/process.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::chrono::seconds kKeygenTimeout(60);

absl::Status confirm(const Statement& statement) {
  std::fprintf(stderr, "%s\nType 'sign' if this is your own verdict: ",
               printable(statement.text, true).c_str());
  char answer[64] = "";
  if (std::fgets(answer, sizeof answer, stdin) == nullptr ||
      absl::StripAsciiWhitespace(answer) != "sign") {
    return bad_input("nothing was signed");
  }
  return absl::OkStatus();
}

absl::Status sign_file(const std::string& file, const std::string& purpose,
                       const std::string& key) {
  // It may ask for the key's passphrase.
  LOCKSTEP_ASSIGN(const int status, run_on_terminal({"ssh-keygen", "-q", "-Y", "sign", "-n",
                                                     purpose, "-f", key, file}));
  return status == 0 ? absl::OkStatus()
                     : bad_input(cat(key, ": ssh-keygen could not sign with it"));
}

}  // namespace

absl::Status require_person() {
  for (const char* name :
       {"CI", "CONTINUOUS_INTEGRATION", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL",
        "TEAMCITY_VERSION", "BUILDKITE", "CODEBUILD_BUILD_ID"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') {
      return bad_input(cat("only a person signs, and this is a CI job: ", name, " is set"));
    }
  }
  if (!is_terminal(kStandardInput) || !is_terminal(kStandardError)) {
    return bad_input("only a person signs, and that needs a terminal");
  }
  return absl::OkStatus();
}

absl::StatusOr<Signed> sign_in_person(const Statement& statement, const std::string& key,
                                      const std::string& allowed_signers) {
  LOCKSTEP_TRY(require_person());
  for (const std::string& path : {key, allowed_signers}) {
    if (!path_exists(path)) return errno_failure(path);
  }
  LOCKSTEP_TRY(confirm(statement));
  LOCKSTEP_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
  const std::string file = path_in(folder.path(), "statement");
  LOCKSTEP_TRY(write_file(file, statement.text));
  LOCKSTEP_TRY(sign_file(file, statement.purpose, key));
  LOCKSTEP_ASSIGN(const std::string signature, read_file(file + ".sig"));
  LOCKSTEP_ASSIGN(const auto signer, find_signer(statement, signature, allowed_signers));
  if (!signer) return bad_input(cat(allowed_signers, ": does not allow the key ", key));
  if (signer->find_first_of("*?") != std::string::npos) {
    return bad_input(cat(allowed_signers, ": allows the key for the pattern '",
                         excerpt(*signer, 80),
                         "', which names nobody; list it under the signer's own name first"));
  }
  return Signed{*signer, signature};
}

absl::StatusOr<std::optional<std::string>> find_signer(const Statement& statement,
                                                       const std::string& signature,
                                                       const std::string& allowed_signers) {
  LOCKSTEP_ASSIGN(const std::string signers, read_text(allowed_signers));
  LOCKSTEP_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
  const auto write = [&](const char* name, std::string text) {
    std::erase(text, '\r');
    return write_file(path_in(folder.path(), name), text + "\n");
  };
  LOCKSTEP_TRY(write("signature", signature));
  LOCKSTEP_TRY(write_file(path_in(folder.path(), "statement"), statement.text));
  const auto run = [&](std::vector<std::string> command) {
    return run_process({.command = std::move(command), .folder = folder.path()}, kKeygenTimeout);
  };
  // Line by line, since ssh-keygen names only the first line that has the key.
  for (const std::string& line :
       std::vector<std::string>(absl::StrSplit(signers, '\n', absl::SkipWhitespace()))) {
    LOCKSTEP_TRY(write("signers", line));
    LOCKSTEP_ASSIGN(const ProcessResult owners, run({"ssh-keygen", "-Y", "find-principals", "-f",
                                                     "signers", "-s", "signature"}));
    for (const std::string& name :
         std::vector<std::string>(absl::StrSplit(owners.output, '\n', absl::SkipEmpty()))) {
      constexpr char kVerify[] =
          R"(ssh-keygen -Y verify -f signers -s signature -I "$0" -n "$1" <statement)";
      LOCKSTEP_ASSIGN(const ProcessResult check,
                      run({"sh", "-c", kVerify, name, statement.purpose}));
      if (check.exit_status == 0) return name;
    }
  }
  return std::nullopt;
}

}  // namespace lockstep
