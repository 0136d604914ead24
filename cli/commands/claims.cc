#include "base/cat.h"
#include "cli/command.h"
#include "cli/output.h"
#include "games/registry.h"
#include "report/certification/claims_report.h"
#include "verify/claims/claim_check.h"

namespace lockstep::cli {
namespace {

struct ClaimsArguments {
  ClaimOptions options{.built_in = built_in_games()};
  std::string id;
  std::string key;
  bool json = false;
};

absl::StatusOr<ExitCode> run_claims_check(const ClaimsArguments& arguments) {
  LOCKSTEP_ASSIGN(const ClaimsReport report, check_claims(arguments.options));
  print(arguments.json ? claims_json(report) : claims_text(report));
  return report.exit_code();
}

absl::StatusOr<ExitCode> run_claims_sign(const ClaimsArguments& arguments) {
  LOCKSTEP_ASSIGN(const std::string signer,
                  sign_claim(arguments.options, arguments.id, arguments.key));
  note(cat(arguments.id, " is signed by ", signer));
  return ExitCode::passed;
}

void add_ledger_arguments(Command& command, ClaimOptions& options) {
  command.option("LEDGER", options.ledger, "The claims, in YAML or JSON").required();
  command.option("--allowed-signers", options.allowed_signers, "Who may sign a human verdict")
      .shown_as("FILE");
}

}  // namespace

void add_claims(Command& root) {
  Command claims = root.subcommand("claims", "Check how each fact about the original is known",
                                   "lockstep claims check claims.yaml");

  Command check = claims.subcommand("check", "Hold every claim against its evidence",
                                    "lockstep claims check claims.yaml --media vault");
  ClaimsArguments& checking = check.runs(run_claims_check);
  add_ledger_arguments(check, checking.options);
  check.option("--since", checking.options.since, "Refuse a grade that rose without new evidence")
      .shown_as("LEDGER");
  check.option("--media", checking.options.media, "A file, folder or vault with the original")
      .shown_as("PATH");
  check.option("--model", checking.options.model, "The game or plug-in whose constants to cover")
      .shown_as("MODEL");
  check.flag("--json", checking.json, "Print the result as JSON");

  Command sign =
      claims.subcommand("sign", "Sign a human verdict, in person",
                        "lockstep claims sign claims.yaml jump-feel --key ~/.ssh/id_ed25519");
  ClaimsArguments& signing = sign.runs(run_claims_sign);
  add_ledger_arguments(sign, signing.options);
  sign.option("ID", signing.id, "The claim").required();
  sign.option("--key", signing.key, "Your SSH key").shown_as("FILE").required();
}

}  // namespace lockstep::cli
