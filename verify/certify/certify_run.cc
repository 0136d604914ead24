
#include <algorithm>
#include <cstdio>

#include <filesystem>
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/text.h"
#include "evidence/inventory/hashed_copy.h"
#include "verify/certify/archive.h"
#include "verify/certify/certify.h"
#include "verify/certify/evidence.h"
#include "verify/certify/gate_context.h"
#include "verify/certify/outside_code.h"

namespace lockstep {
namespace {

absl::Status move_path(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0 ? absl::OkStatus() : errno_failure(to);
}

absl::StatusOr<std::string> find_commit(const CertifyOptions& options, const Plan& plan) {
  const std::string given = options.commit.empty() ? plan.commit : options.commit;
  if (given.starts_with('-')) return bad_input(cat("'", given, "' is not a commit"));
  // A name such as HEAD means another commit tomorrow, so the manifest gets what it means now.
  const absl::StatusOr<ProcessResult> git =
      run_process({.command = {"git", "rev-parse", "-q", "--verify",
                               (given.empty() ? "HEAD" : given) + "^{commit}"},
                   .folder = folder_of(options.plan)},
                  std::chrono::minutes(1));
  if (git.ok() && git->exit_status == 0) return git->output.substr(0, git->output.find('\n'));
  if (!given.empty()) return given;
  return bad_input(cat(options.plan, ": is in no git repository; name the commit with --commit"));
}

// An inventory holds no modes, and a gate could make a program runnable.
std::map<std::string, std::filesystem::perms> modes_in(const std::string& folder,
                                                       const Inventory& content) {
  std::map<std::string, std::filesystem::perms> modes;
  for (const InventoryEntry& entry : content) {
    std::error_code error;
    const auto status = std::filesystem::symlink_status(path_in(folder, entry.path), error);
    if (!error) modes[entry.path] = status.permissions();
  }
  return modes;
}

std::string evidence_name_of(const std::string& manifest) {
  const std::string name = file_name_of(manifest);
  return name.substr(0, name.rfind('.')) + ".evidence";
}

// Whatever becomes of this run, no earlier manifest is left to be taken for its result.
absl::Status clear_destination(const std::string& manifest) {
  if (manifest == "-") return bad_input("a manifest needs a file, beside its evidence");
  const std::string evidence = path_in(folder_of(manifest), evidence_name_of(manifest));
  if (path_exists(manifest)) {
    const absl::StatusOr<Manifest> old = read_manifest(manifest);
    if (!old.ok() || !old->signatures.empty()) {
      return bad_input(cat(manifest, old.ok() ? ": holds a signature" : ": is not a manifest",
                           ", so it is not replaced; move it or choose another --output"));
    }
    if (std::remove(manifest.c_str()) != 0) return errno_failure(manifest);
  }
  if (path_exists(evidence) && !path_exists(path_in(evidence, kPlanCopyName))) {
    return bad_input(cat(evidence, ": is in the way, and is not an evidence folder"));
  }
  return absl::OkStatus();
}

void write_case_caveats(const std::vector<Caveat>& caveats, JsonWriter& record) {
  record.key("caveats").begin_array();
  for (const Caveat& caveat : caveats) {
    record.begin_object().field("text", caveat.text);
    record.field("prevents_pass", caveat.prevents_pass).end_object();
  }
  record.end_array();
}

class Certification {
 public:
  Certification(const CertifyOptions& options, Plan plan)
      : options_(options), plan_(std::move(plan)), beside_(folder_of(options.manifest)) {
    manifest_.evidence_folder = evidence_name_of(options.manifest);
    manifest_.plan_hash = plan_.hash;
  }

  absl::StatusOr<Manifest> run() {
    LOCKSTEP_TRY(check_request());
    LOCKSTEP_TRY(AtomicFile::create(options_.manifest).status());
    // Beside the manifest, since the place for temporary files may be small or forbid programs.
    LOCKSTEP_ASSIGN(const TemporaryFolder work, TemporaryFolder::create(beside_));
    work_ = work.path();
    context_.plan_folder = absolute_path(folder_of(options_.plan));
    context_.max_unpacked_bytes = plan_.max_unpacked_bytes;
    const std::string evidence = path_in(work_, "evidence");
    LOCKSTEP_TRY(copy_plan(evidence));
    LOCKSTEP_ASSIGN(const std::string package, obtain_package());
    LOCKSTEP_TRY(take_package(package));
    for (const PlannedGate& gate : plan_.gates) {
      if (!gate.is_human()) LOCKSTEP_TRY(record_gate(gate));
    }
    LOCKSTEP_ASSIGN(manifest_.evidence, hash_evidence(evidence));
    LOCKSTEP_TRY(judge_evidence(plan_, evidence, {}, manifest_));
    LOCKSTEP_TRY(check_interrupt());
    LOCKSTEP_TRY(clear_destination(options_.manifest));
    if (path_exists(destination())) LOCKSTEP_TRY(move_path(destination(), path_in(work_, "old")));
    LOCKSTEP_TRY(move_path(evidence, destination()));
    LOCKSTEP_TRY(write_manifest(options_.manifest, manifest_));
    return manifest_;
  }

 private:
  [[nodiscard]] std::string destination() const {
    return path_in(beside_, manifest_.evidence_folder);
  }

  [[nodiscard]] bool skips(const PlannedGate& gate) const {
    return std::ranges::count(options_.skip, gate.name) != 0;
  }

  [[nodiscard]] absl::Status check_interrupt() const {
    if (!was_interrupted()) return absl::OkStatus();
    return absl::CancelledError(cat("interrupted, so ", options_.manifest, " was not written"));
  }

  absl::Status check_request() {
    std::vector<std::string> names;
    names.reserve(plan_.gates.size());
    for (const PlannedGate& gate : plan_.gates) names.push_back(gate.name);
    for (const std::string& name : options_.skip) {
      if (std::ranges::count(names, name) != 0) continue;
      return bad_input(cat("--skip: the plan has no gate '", name, "'", suggestion(name, names)));
    }
    Candidate& candidate = manifest_.candidate;
    candidate.engine_name = plan_.engine_name;
    candidate.engine_version =
        options_.engine_version.empty() ? plan_.engine_version : options_.engine_version;
    if (candidate.engine_version.empty()) {
      return bad_input(
          cat(options_.plan, ": gives no engine version; add it, or use --engine-version"));
    }
    LOCKSTEP_ASSIGN(candidate.commit, find_commit(options_, plan_));
    context_.commit = candidate.commit;
    return absl::OkStatus();
  }

  [[nodiscard]] absl::Status copy_plan(const std::string& evidence) const {
    LOCKSTEP_ASSIGN(const std::string text, read_file(options_.plan));
    return write_file(path_in(evidence, kPlanCopyName), text);
  }

  absl::StatusOr<std::string> obtain_package() {
    if (!options_.package.empty()) return options_.package;
    if (!plan_.package.empty()) return path_in(folder_of(options_.plan), plan_.package);
    const auto gate = std::ranges::find(plan_.gates, &kCleanBuildGate, &PlannedGate::kind);
    if (gate == plan_.gates.end() || skips(*gate) || !gate->cases[0].blocked.empty()) {
      return bad_input(cat(options_.plan, ": names no package and builds none; use --package"));
    }
    context_.built_folder = path_in(work_, "built");
    LOCKSTEP_TRY(create_folders(context_.built_folder));
    LOCKSTEP_ASSIGN(first_build_, observe(*gate));
    LOCKSTEP_ASSIGN(const std::vector<std::string> built, list_files(context_.built_folder));
    if (built.empty()) {
      LOCKSTEP_ASSIGN(const JsonDocument record,
                      JsonDocument::parse(first_build_->cases[0], "record"));
      return bad_input("clean_build made no package: " +
                       join(judge_case(kCleanBuildGate, record.root(), {}).reasons, "; "));
    }
    const std::string kept = path_in(beside_, file_name_of(built[0]));
    LOCKSTEP_TRY(move_path(built[0], kept));
    options_.progress("the package is " + kept);
    return kept;
  }

  // The gates see only the bytes that were hashed, whatever happens to the original meanwhile.
  absl::Status take_package(const std::string& package) {
    if (is_folder(package))
      return bad_input(cat(package, ": is a folder; a package is an archive"));
    LOCKSTEP_TRY(create_folders(path_in(work_, "archive")));
    context_.package_file = cat(work_, "/archive/", file_name_of(package));
    LOCKSTEP_ASSIGN(const HashedCopy copy, copy_and_hash(package, context_.package_file));
    manifest_.candidate.package_hash = copy.hash;
    return at_place(package, unpack());
  }

  absl::Status unpack() {
    LOCKSTEP_ASSIGN(unpacked_, TemporaryFolder::create(work_));
    LOCKSTEP_ASSIGN(
        context_.package_folder,
        unpack_package(context_.package_file, unpacked_->path(), plan_.max_unpacked_bytes));
    LOCKSTEP_ASSIGN(context_.package_content, survey_folder(context_.package_folder));
    modes_ = modes_in(context_.package_folder, context_.package_content);
    context_.lockstep = plan_.lockstep.empty() ? own_program_path()
                                               : path_in(context_.package_folder, plan_.lockstep);
    return absl::OkStatus();
  }

  absl::Status run_case(const GateCase& one, JsonWriter& record) {
    const PendingRequest interruptible(*context_.control);
    return one.observe(context_, record);
  }

  absl::Status watch_case(const GateCase& one, JsonWriter& record) {
    std::vector<std::string> tools;
    tools.reserve(plan_.tools.size());
    for (const std::string& tool : plan_.tools) tools.push_back(context_.path(tool));
    context_.inputs.clear();
    context_.hider.clear();
    absl::Status status;
    const UsedFiles used = watch_files([&] { status = run_case(one, record); });
    LOCKSTEP_TRY(status);
    write_outside_files(used, tools, context_, record);
    write_case_caveats(context_.control->caveats(), record);
    if (!context_.hider.empty()) record.field("hider", context_.hider);
    return absl::OkStatus();
  }

  std::string observe_case(const GateKind& kind, const GateCase& one) {
    JsonWriter record;
    record.begin_object();
    if (!one.blocked.empty()) return record.field("blocked", one.blocked).end_object().take();
    context_.timeout = one.timeout;
    context_.control = std::make_shared<RunControl>();
    const bool runs_package = &kind != &kCleanBuildGate && &kind != &kPackageContentsGate;
    const absl::Status status = runs_package ? watch_case(one, record) : run_case(one, record);
    if (!status.ok()) {
      record = JsonWriter();
      record.begin_object().field("error", context_.portable(message_of(status)));
    }
    return context_.portable(record.end_object().take());
  }

  // What a gate does to the unpacked copy must not be credited to the package by a later one.
  absl::Status note_changes(GateRecord& record) {
    if (context_.package_file.empty()) return absl::OkStatus();
    const Inventory now = survey_folder(context_.package_folder).value_or(Inventory());
    for (const auto& difference : differences_between(context_.package_content, now)) {
      record.changed.push_back(difference.path);
    }
    const auto modes = modes_in(context_.package_folder, now);
    for (const auto& [path, mode] : modes) {
      if (!modes_.contains(path) || modes_[path] == mode) continue;
      if (std::ranges::count(record.changed, path) == 0) record.changed.push_back(path);
    }
    return now == context_.package_content && modes == modes_ ? absl::OkStatus() : unpack();
  }

  absl::StatusOr<GateRecord> observe(const PlannedGate& gate) {
    if (skips(gate)) return GateRecord{.was_skipped = true};
    options_.progress("running " + gate.name);
    LOCKSTEP_ASSIGN(const TemporaryFolder scratch, TemporaryFolder::create(work_));
    context_.scratch_folder = scratch.path();
    context_.evidence_folder = cat(work_, "/evidence/", gate.name);
    LOCKSTEP_TRY(create_folders(context_.evidence_folder));
    GateRecord record;
    for (const GateCase& one : gate.cases) {
      record.cases.push_back(observe_case(*gate.kind, one));
      LOCKSTEP_TRY(check_interrupt());
      LOCKSTEP_TRY(note_changes(record));
    }
    return record;
  }

  absl::Status record_gate(const PlannedGate& gate) {
    const bool has_run = gate.kind == &kCleanBuildGate && first_build_;
    LOCKSTEP_ASSIGN(const GateRecord record, has_run ? *first_build_ : observe(gate));
    return write_file(cat(work_, "/evidence/", gate.name, "/", kRecordName),
                      record.json(gate.name, manifest_));
  }

  const CertifyOptions& options_;
  const Plan plan_;
  const std::string beside_;
  std::string work_;
  std::optional<TemporaryFolder> unpacked_;
  std::map<std::string, std::filesystem::perms> modes_;
  std::optional<GateRecord> first_build_;
  GateContext context_;
  Manifest manifest_;
};

}  // namespace

absl::StatusOr<Manifest> certify(const CertifyOptions& options) {
  LOCKSTEP_TRY(clear_destination(options.manifest));
  LOCKSTEP_ASSIGN(Plan plan, read_plan(options.plan));
  return Certification(options, std::move(plan)).run();
}

}  // namespace lockstep
