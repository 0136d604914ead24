#pragma once

#include <optional>
#include <string>

#include "base/status.h"

// A person's signature, made and checked by OpenSSH's ssh-keygen.
namespace lockstep {

struct Statement {
  std::string purpose;  ///< OpenSSH's namespace, which keeps a signature from serving another use.
  std::string text;
};

/// Refuses under CI, and unless standard input and standard error are a terminal.
absl::Status require_person();

struct Signed {
  std::string signer;
  std::string signature;
};

/// Shows the statement on the terminal, waits for the word "sign", and signs with the key file.
/// A key that `allowed_signers` does not list is refused.
absl::StatusOr<Signed> sign_in_person(const Statement& statement, const std::string& key,
                                      const std::string& allowed_signers);

/// Who signed exactly this statement, if it was someone in the file `allowed_signers`.
absl::StatusOr<std::optional<std::string>> find_signer(const Statement& statement,
                                                       const std::string& signature,
                                                       const std::string& allowed_signers);

}  // namespace lockstep
