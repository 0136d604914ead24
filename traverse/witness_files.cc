#include "traverse/witness_files.h"

#include <cstdio>
#include <set>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "replay/recorder.h"
#include "replay/trace/trace_reader.h"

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

// Records with one copy of the runtime for as long as that lasts.
class WitnessRecorder {
 public:
  explicit WitnessRecorder(const Runtime& runtime) : runtime_(runtime) {}

  absl::Status write(const Start& start, std::span<const Command> commands,
                     const std::string& path) {
    absl::Status status = try_to_write(start, commands, path);
    for (int attempt = 1; attempt < kAttempts && is_runtime_failure(status); ++attempt) {
      session_.reset();
      std::remove(partial_trace_path(path).c_str());
      status = try_to_write(start, commands, path);
    }
    return status;
  }

  absl::Status close() { return session_ ? session_->close() : absl::OkStatus(); }

 private:
  static constexpr int kAttempts = 4;

  absl::Status try_to_write(const Start& start, std::span<const Command> commands,
                            const std::string& path) {
    if (!session_) {
      LOCKSTEP_ASSIGN(session_, runtime_.start());
    }
    LOCKSTEP_ASSIGN(const Recording recording,
                    record(*session_, start, listed_commands(commands), path));
    if (recording.refused == 0) return absl::OkStatus();
    return runtime_failure(
        cat(path, ": the runtime refused a command that it accepted in the search"));
  }

  const Runtime& runtime_;
  std::optional<Session> session_;
};

}  // namespace

absl::Status write_witnesses(const Runtime& runtime, const std::string& folder,
                             TraversalReport& report) {
  if (report.witnesses.empty()) return absl::OkStatus();
  std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  if (report.stage) prefix += stage_folder(*report.stage) + "/";
  WitnessRecorder recorder(runtime);
  std::set<std::string> taken;
  for (Witness& witness : report.witnesses) {
    std::string stem = file_stem(witness.name);
    for (int number = 2; !taken.insert(stem).second; ++number) {
      stem = cat(file_stem(witness.name), "-", number);
    }
    const std::string path = cat(prefix, stem, ".jsonl");
    LOCKSTEP_TRY(recorder.write({report.scenario, report.seed}, witness.commands, path));
    witness.path = path;
  }
  return recorder.close();
}

absl::Status write_witness(const Runtime& runtime, const Start& start,
                           std::span<const Command> commands, const std::string& path) {
  WitnessRecorder recorder(runtime);
  LOCKSTEP_TRY(recorder.write(start, commands, path));
  return recorder.close();
}

std::vector<std::string> other_traces_in(const std::string& folder, const Traversal& traversal) {
  std::set<std::string> written;
  if (!traversal.campaign.empty()) written.insert(std::string(kCampaignTraceName));
  for (const TraversalReport& report : traversal.reports) {
    for (const Witness& witness : report.witnesses) {
      written.insert(relative_path(witness.path, folder));
    }
  }
  std::vector<std::string> others = list_files(folder).value_or(std::vector<std::string>());
  std::erase_if(others, [&](const std::string& path) {
    return !is_named_as_trace(path) || written.contains(relative_path(path, folder));
  });
  return others;
}

}  // namespace lockstep
