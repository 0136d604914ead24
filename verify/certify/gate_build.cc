#include "base/cat.h"
#include "base/os/file.h"
#include "evidence/inventory/hashed_copy.h"
#include "evidence/yaml/yaml.h"
#include "verify/certify/archive.h"
#include "verify/certify/gate_context.h"

namespace lockstep {
namespace {

struct BuildRecipe {
  std::string source;
  GateCommand command;
  std::string artifact;
};

// The program's output, less its last line break.
absl::StatusOr<std::string> run_quietly(const GateContext& context,
                                        const std::vector<std::string>& words) {
  // A hook sets these, and they would turn the commands on the user's own checkout.
  const ProcessOptions options{words, {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}};
  LOCKSTEP_ASSIGN(const ProcessResult result, run_process(options, context.timeout));
  if (result.exit_status != 0) return bad_input(cat(words[0], ": ", result.error_tail));
  return result.output.substr(0, result.output.rfind('\n'));
}

// The top of the repository that tracks files in this folder; empty if there is none.
std::string repository_of(const GateContext& context, const std::string& source) {
  if (path_exists(path_in(source, ".git"))) return source;
  const auto tracked = run_quietly(context, {"git", "-C", source, "ls-tree", "HEAD"});
  if (tracked.value_or("").empty()) return "";
  return run_quietly(context, {"git", "-C", source, "rev-parse", "--show-toplevel"}).value_or("");
}

// The run's own folder may lie within the source.
absl::Status copy_folder(const GateContext& context, const std::string& source,
                         const std::string& folder) {
  const std::string archive = folder + ".tar";
  const std::string own = "./" + relative_path(folder_of(context.scratch_folder), source);
  LOCKSTEP_TRY(create_folders(folder));
  LOCKSTEP_TRY(run_quietly(context, {"tar", "-C", source, "--anchored", "--no-wildcards",
                                     "--exclude=" + own, "-cf", archive, "."})
                   .status());
  return run_quietly(context, {"tar", "-C", folder, "--touch", "-xf", archive}).status();
}

// A repository gives the candidate's commit, whatever is in its working tree. Returns the copy.
absl::StatusOr<std::string> copy_source(const GateContext& context, const std::string& source,
                                        const std::string& folder) {
  const std::string top = repository_of(context, source);
  if (top.empty()) {
    LOCKSTEP_TRY(copy_folder(context, source, folder));
    return folder;
  }
  LOCKSTEP_TRY(run_quietly(context, {"git", "clone", "-q", "--no-checkout", top, folder}).status());
  LOCKSTEP_TRY(
      run_quietly(context, {"git", "-C", folder, "checkout", "-q", "--detach", context.commit})
          .status());
  const std::string within = relative_path(source, top);
  return within == "." ? folder : path_in(folder, within);
}

absl::StatusOr<InventoryEntry> find_artifact(const std::string& folder,
                                             const std::string& pattern) {
  LOCKSTEP_ASSIGN(Inventory files, survey_folder(folder));
  std::erase_if(files, [&](const InventoryEntry& entry) {
    return entry.kind != InventoryEntry::Kind::file || !matches_pattern(pattern, entry.path);
  });
  if (files.size() == 1) return files[0];
  return bad_input(
      cat("expected one file in {output} to match ", pattern, ", found ", files.size()));
}

absl::Status build_once(const BuildRecipe& recipe, const GateContext& context,
                        const std::string& name, JsonWriter& record) {
  LOCKSTEP_ASSIGN(const TemporaryFolder parent, TemporaryFolder::create(context.scratch_folder));
  LOCKSTEP_ASSIGN(const std::string output, context.new_folder());
  LOCKSTEP_ASSIGN(const std::string folder,
                  copy_source(context, context.path(recipe.source), path_in(parent.path(), name)));
  // A compiler cache would hand the second build the first one's objects.
  const ProcessOptions options{context.expand(recipe.command, {{"{output}", output}}),
                               {"CCACHE_DISABLE=1", "SCCACHE_RECACHE=1"},
                               folder};
  LOCKSTEP_ASSIGN(const ProcessResult result, context.run(options, record));
  if (result.exit_status != 0) return absl::OkStatus();
  LOCKSTEP_ASSIGN(const InventoryEntry artifact, find_artifact(output, recipe.artifact));
  record.field("artifact", artifact.path).field("sha256", artifact.hash.hex());
  const std::string kept = path_in(context.built_folder, file_name_of(artifact.path));
  if (!context.package_file.empty() || path_exists(kept)) return absl::OkStatus();
  return copy_and_hash(path_in(output, artifact.path), kept).status();
}

absl::Status observe_builds(const BuildRecipe& recipe, const GateContext& context,
                            JsonWriter& record) {
  record.field("from_commit", !repository_of(context, context.path(recipe.source)).empty());
  // Names of two lengths, so that a path which leaks into the result also moves what follows it.
  for (const char* name : {"first", "second"}) {
    LOCKSTEP_TRY(build_once(recipe, context, name, record.key(name).begin_object()));
    record.end_object();
  }
  return absl::OkStatus();
}

GateObserver read_builds(const JsonNode& settings, bool) {
  allow_settings(settings, {"source", "command", "artifact"});
  return std::bind_front(
      observe_builds,
      BuildRecipe{text_of(settings["source"]), GateCommand::read(settings["command"], {"{output}"}),
                  settings["artifact"].string_or("*")});
}

void judge_builds(const JsonNode& observed, const Digest& package, Judgement& judgement) {
  for (const char* name : {"first", "second"}) {
    expect_exit(observed[name], 0, judgement);
    if (judgement.worst == GateStatus::fail) return;
  }
  const Digest first = digest_of(observed["first"]["sha256"]);
  const Digest second = digest_of(observed["second"]["sha256"]);
  if (first != second) {
    judgement.lower(GateStatus::fail,
                    cat("two builds differ: ", first.hex(), " and ", second.hex()));
  } else if (first != package) {
    judgement.lower(GateStatus::fail, cat("the source builds ", first.hex(), ", not this package"));
  }
  judgement.limits.emplace_back("both builds ran on one machine with one set of tools");
  if (!observed["from_commit"].boolean()) {
    judgement.limits.emplace_back(
        "the source was a plain folder, which nothing ties to the commit");
  }
}

}  // namespace

const GateKind kCleanBuildGate = {"clean_build", read_builds, judge_builds};

}  // namespace lockstep
