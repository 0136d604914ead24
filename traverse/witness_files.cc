#include "traverse/witness_files.h"

#include <algorithm>
#include <cstdio>
#include <set>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/run_control.h"
#include "replay/drive/cursor.h"
#include "replay/recorder.h"
#include "replay/trace/trace_reader.h"
#include "traverse/command_path.h"

namespace lockstep {
namespace {

constexpr std::string_view kCampaignTraceName = "campaign.jsonl";
constexpr std::string_view kOldWitnessSuffix = ".old";
constexpr unsigned kRestartsForAWitness = 3;

bool is_named_as_witness(const std::string& name) {
  const auto is_kind = [&](std::string_view kind) { return name.starts_with(kind); };
  const auto kinds = {"softlock-", "content-", "invariant-", "hidden-state-"};
  return name == "win.jsonl" || name == "softlock.jsonl" || name == "stuck.jsonl" ||
         name == kCampaignTraceName ||
         (name.ends_with(".jsonl") && std::ranges::any_of(kinds, is_kind));
}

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

CommandSource commands_along(const CommandPath& path) {
  return [&path, next = path.begin()](Session&) mutable -> absl::StatusOr<std::optional<Command>> {
    if (next == path.end()) return std::nullopt;
    const Command& command = *next;
    ++next;
    return command;
  };
}

// Records each witness and fills in its path, on one copy of the runtime for as long as that lasts.
absl::Status record_witnesses(const Runtime& runtime, const Start& start, const std::string& folder,
                              std::span<Witness> witnesses, std::vector<Caveat>& caveats) {
  RestartBudget restarts{.most = kRestartsForAWitness};
  Cursor cursor(runtime, {.start = start, .restarts = &restarts});
  std::set<std::string> taken;
  absl::Status status;
  for (Witness& witness : witnesses) {
    std::string stem = file_stem(witness.name);
    for (int number = 2; !taken.insert(stem).second; ++number) {
      stem = cat(file_stem(witness.name), "-", number);
    }
    const std::string path = cat(folder, stem, ".jsonl");
    restarts.used = 0;
    status = cursor.with_restarts([&]() -> absl::Status {
      const auto recording =
          record(cursor.session(), start, commands_along(*witness.compact), path);
      // Part of a witness shows nothing.
      if (!recording.ok()) std::remove(partial_trace_path(path).c_str());
      LOCKSTEP_TRY(recording.status());
      if (recording->refused == 0) return absl::OkStatus();
      std::remove(path.c_str());
      return cursor.contradiction(
          cat(path, ": it refused a command that it accepted in the search"));
    });
    if (!status.ok()) break;
    witness.path = path;
    std::remove(cat(path, kOldWitnessSuffix).c_str());
  }
  if (absl::IsCancelled(status)) {
    const absl::Status stop = runtime.control()->check();
    caveats.push_back(cut_short(message_of(stop), "writing witnesses"));
    status = absl::OkStatus();
  }
  status.Update(cursor.close());
  return status;
}

std::string with_slash(const std::string& folder) {
  return folder.ends_with('/') ? folder : folder + "/";
}

// Adds the runtime's caveats that have come up since `known` were taken.
void add_new_caveats(const Runtime& runtime, const std::vector<Caveat>& known,
                     std::vector<Caveat>& caveats) {
  for (Caveat& caveat : runtime.control()->caveats()) {
    if (std::ranges::count(known, caveat) == 0) caveats.push_back(std::move(caveat));
  }
}

}  // namespace

absl::Status prepare_witness_folder(const std::string& folder, bool is_campaign) {
  LOCKSTEP_TRY(create_folders(folder));
  LOCKSTEP_TRY(AtomicFile::create(path_in(folder, "win.jsonl")).status());
  for (const std::string& path : list_files(folder).value_or(std::vector<std::string>())) {
    const auto depth = std::ranges::count(path.substr(folder.size() + 1), '/');
    if (depth > (is_campaign ? 1 : 0) || !is_named_as_witness(file_name_of(path))) continue;
    if (std::rename(path.c_str(), cat(path, kOldWitnessSuffix).c_str()) != 0)
      return errno_failure(path);
  }
  return absl::OkStatus();
}

absl::Status write_witnesses(const Runtime& runtime, const std::string& folder,
                             TraversalReport& report) {
  const std::string place =
      with_slash(folder) + (report.stage ? stage_folder(*report.stage) + "/" : "");
  const std::vector<Caveat> known = runtime.control()->caveats();
  absl::Status status = record_witnesses(runtime, {report.scenario, report.seed}, place,
                                         report.witnesses, report.caveats);
  add_new_caveats(runtime, known, report.caveats);
  return status;
}

absl::Status write_campaign(const Runtime& runtime, const std::string& folder,
                            Traversal& traversal) {
  if (traversal.campaign.empty()) return absl::OkStatus();
  const TraversalReport& first = traversal.reports.front();
  Witness whole{.name = "campaign", .compact = std::make_shared<CommandPath>(traversal.campaign)};
  const std::vector<Caveat> known = runtime.control()->caveats();
  absl::Status status = record_witnesses(runtime, {first.scenario, first.seed}, with_slash(folder),
                                         {&whole, 1}, traversal.caveats);
  add_new_caveats(runtime, known, traversal.caveats);
  return status;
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
