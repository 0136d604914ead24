#include "traverse/witness_files.h"

#include <set>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "replay/recorder.h"

namespace lockstep {
namespace {

// Lower-case words and hyphens, which every file system takes and keeps apart.
std::string file_stem(const std::string& name) {
  std::string stem;
  for (const char letter : name.substr(0, 120)) {
    if (absl::ascii_isalnum(letter) || letter == '_') {
      stem += absl::ascii_tolower(letter);
    } else if (!stem.empty() && (stem.back() != '-' || letter == '-')) {
      stem += '-';
    }
  }
  while (stem.ends_with('-')) stem.pop_back();
  return stem;
}

// A name that loses something on the way gets a checksum, so that two stages never share a folder.
std::string stage_folder(const std::string& stage) {
  const std::string stem = file_stem(stage);
  return stem == stage ? stem : cat(stem, "-", sha256(stage).hex().substr(0, 6));
}

absl::Status record_witness(Session& session, const Start& start, std::span<const Command> commands,
                            const std::string& path) {
  LOCKSTEP_ASSIGN(const Recording recording,
                  record(session, start, listed_commands(commands), path));
  if (recording.refused == 0) return absl::OkStatus();
  return runtime_failure(
      cat(path, ": the runtime refused a command that it accepted in the search"));
}

}  // namespace

absl::Status write_witnesses(const Runtime& runtime, const std::string& folder,
                             TraversalReport& report) {
  if (report.witnesses.empty()) return absl::OkStatus();
  std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  if (report.stage) prefix += stage_folder(*report.stage) + "/";
  LOCKSTEP_ASSIGN(Session session, runtime.start());
  std::set<std::string> taken;
  for (Witness& witness : report.witnesses) {
    std::string stem = file_stem(witness.name);
    for (int number = 2; !taken.insert(stem).second; ++number) {
      stem = cat(file_stem(witness.name), "-", number);
    }
    witness.path = cat(prefix, stem, ".jsonl");
    LOCKSTEP_TRY(
        record_witness(session, {report.scenario, report.seed}, witness.commands, witness.path));
  }
  return session.close();
}

absl::Status write_witness(const Runtime& runtime, const Start& start,
                           std::span<const Command> commands, const std::string& path) {
  LOCKSTEP_ASSIGN(Session session, runtime.start());
  LOCKSTEP_TRY(record_witness(session, start, commands, path));
  return session.close();
}

}  // namespace lockstep
