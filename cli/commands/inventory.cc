#include "cli/command.h"
#include "cli/output.h"
#include "evidence/inventory/vault.h"
#include "replay/judge/verdict.h"
#include "report/certification/inventory_report.h"

namespace lockstep::cli {
namespace {

struct InventoryArguments {
  std::string media;
  std::string vault;
  bool follow_links = false;
  bool json = false;
};

ExitCode show_vault(const InventoryArguments& arguments, const VaultReport& report) {
  for (const std::string& warning : report.warnings) note("warning: " + warning);
  print((arguments.json ? vault_json : vault_text)(arguments.vault, report));
  return judge::Verdict().add_evidence().add_finding(!report.differences.empty()).exit_code();
}

absl::StatusOr<ExitCode> run_inventory_create(const InventoryArguments& arguments) {
  LOCKSTEP_ASSIGN(const VaultReport report,
                  create_vault(arguments.media, arguments.vault, arguments.follow_links));
  return show_vault(arguments, report);
}

absl::StatusOr<ExitCode> run_inventory_verify(const InventoryArguments& arguments) {
  LOCKSTEP_ASSIGN(const VaultReport report, verify_vault(arguments.vault));
  return show_vault(arguments, report);
}

}  // namespace

void add_inventory(Command& root) {
  Command inventory = root.subcommand("inventory", "Keep a hashed, read-only copy of the original",
                                      "lockstep inventory create /media/cdrom -o vault");

  Command create = inventory.subcommand("create", "Copy the original into a new vault",
                                        "lockstep inventory create /media/cdrom -o vault");
  InventoryArguments& creation = create.runs(run_inventory_create);
  create.option("MEDIA", creation.media, "A file, a folder or a drive").required();
  create.option("-o,--output", creation.vault, "The new vault").shown_as("VAULT").required();
  create.flag("--follow-links", creation.follow_links, "Store a link to a file as that file");
  create.flag("--json", creation.json, "Print the result as JSON");

  Command verify = inventory.subcommand("verify", "Name each changed, missing and added file",
                                        "lockstep inventory verify vault");
  InventoryArguments& verification = verify.runs(run_inventory_verify);
  verify.option("VAULT", verification.vault, "The vault to read again").required();
  verify.flag("--json", verification.json, "Print the result as JSON");
}

}  // namespace lockstep::cli
