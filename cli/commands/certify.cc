#include "verify/certify/certify.h"

#include "base/os/interrupt.h"
#include "cli/command.h"
#include "cli/output.h"
#include "report/certification/manifest_report.h"

namespace lockstep::cli {
namespace {

struct CertifyArguments {
  CertifyOptions run{.progress = note};
  VerifyOptions verify;
  std::string gate;
  std::string verdict;
  std::string key;
  bool json = false;
};

ExitCode show_manifest(const CertifyArguments& arguments, const Verification& verification) {
  print(arguments.json ? manifest_json(verification) : manifest_text(verification));
  return verification.exit_code();
}

absl::StatusOr<ExitCode> run_certify_run(const CertifyArguments& arguments) {
  catch_interrupts();
  LOCKSTEP_ASSIGN(const Manifest manifest, certify(arguments.run));
  note("wrote " + arguments.run.manifest);
  return show_manifest(arguments, {manifest});
}

absl::StatusOr<ExitCode> run_certify_verify(const CertifyArguments& arguments) {
  LOCKSTEP_ASSIGN(const Verification verification, verify_manifest(arguments.verify));
  return show_manifest(arguments, verification);
}

absl::StatusOr<ExitCode> run_certify_sign(const CertifyArguments& arguments) {
  const GateStatus verdict = arguments.verdict == "pass" ? GateStatus::pass : GateStatus::fail;
  LOCKSTEP_ASSIGN(const Manifest manifest,
                  sign_gate(arguments.verify, arguments.gate, verdict, arguments.key));
  return show_manifest(arguments, {manifest});
}

void add_certify_run(Command& parent) {
  Command run =
      parent.subcommand("run", "Run a plan's gates on one package, and write a manifest",
                        "lockstep certify run plan.yaml --package game.tar.gz -o manifest.yaml");
  CertifyArguments& arguments = run.runs(run_certify_run);
  CertifyOptions& options = arguments.run;
  run.option("PLAN", options.plan, "The gates, in YAML or JSON").required();
  run.option("-o,--output", options.manifest, "The manifest; its evidence goes beside it")
      .shown_as("FILE");
  run.option("--package", options.package, "The archive to certify, instead of the plan's")
      .shown_as("FILE");
  run.option("--commit", options.commit, "What it was built from (default: the plan's HEAD)")
      .shown_as("ID");
  run.option("--engine-version", options.engine_version, "Its version, instead of the plan's");
  run.option("--skip", options.skip, "Leave a gate pending").shown_as("GATE");
  run.flag("--json", arguments.json, "Print the result as JSON");
}

/// Returns --allowed-signers.
Argument add_manifest_arguments(Command& command, VerifyOptions& options) {
  command.option("MANIFEST", options.manifest, "What 'certify run' wrote").required();
  command.option("PACKAGE", options.package, "The archive that it should describe").required();
  command.option("--plan", options.plan, "Insist that this plan was the one run").shown_as("FILE");
  return command.option("--allowed-signers", options.allowed_signers, "Who may sign a human gate")
      .shown_as("FILE");
}

void add_certify_verify(Command& parent) {
  Command verify = parent.subcommand("verify", "Hold a manifest against a package and its evidence",
                                     "lockstep certify verify manifest.yaml game.tar.gz");
  CertifyArguments& arguments = verify.runs(run_certify_verify);
  add_manifest_arguments(verify, arguments.verify);
  verify.flag("--json", arguments.json, "Print the result as JSON");
}

void add_certify_sign(Command& parent) {
  Command sign = parent.subcommand(
      "sign", "Sign a human gate, in person",
      "lockstep certify sign manifest.yaml game.tar.gz --gate human_visual_acceptance "
      "--verdict pass --key ~/.ssh/id_ed25519 --allowed-signers allowed_signers");
  CertifyArguments& arguments = sign.runs(run_certify_sign);
  add_manifest_arguments(sign, arguments.verify).required();
  sign.option("--gate", arguments.gate, "The human gate").shown_as("GATE").required();
  sign.option("--verdict", arguments.verdict, "Your verdict").one_of({"pass", "fail"}).required();
  sign.option("--key", arguments.key, "Your SSH key").shown_as("FILE").required();
}

}  // namespace

void add_certify(Command& root) {
  Command parent = root.subcommand("certify", "Bind the results of gates to one exact package",
                                   "lockstep certify run plan.yaml --package game.tar.gz");
  add_certify_run(parent);
  add_certify_verify(parent);
  add_certify_sign(parent);
}

}  // namespace lockstep::cli
