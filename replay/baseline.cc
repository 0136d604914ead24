#include "replay/baseline.h"

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_text.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr int kReplayBaselineVersion = 1;

}  // namespace

absl::StatusOr<ReplayBaseline> ReplayBaseline::load(const std::string& path) {
  if (!path_exists(path))
    return bad_input(path + ": no such baseline; make one with --write-baseline");
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::load(path));
  const JsonNode root = document.root();
  root.format_version(kReplayBaselineVersion);
  root.allow_only({"version", "divergences"});
  ReplayBaseline baseline;
  baseline.folder_ = folder_of(path);
  for (const JsonNode& trace : root["divergences"].required().members()) {
    for (const JsonNode& field : trace.members()) {
      baseline.known_[trace.key()][field.key()] = field.unsigned_integer();
    }
  }
  LOCKSTEP_TRY(document.status());
  return baseline;
}

absl::Status ReplayBaseline::save(const std::string& path, std::span<const ReplayResult> results) {
  // One field a line, so that a change is easy to review.
  std::map<std::string, std::string> traces;
  for (const ReplayResult& result : results) {
    if (!result.error.ok()) return bad_input(path + ": not written, since a trace did not replay");
    std::vector<std::string> lines;
    lines.reserve(result.field_divergences.size());
    for (const FieldDivergence& found : result.field_divergences) {
      lines.push_back(cat("\n      ", json_string(found.field.path), ": ", found.frame));
    }
    if (!lines.empty()) traces[relative_path(result.trace, folder_of(path))] = join(lines, ",");
  }
  std::vector<std::string> blocks;
  blocks.reserve(traces.size());
  for (const auto& [name, fields] : traces) {
    blocks.push_back(cat("\n    ", json_string(name), ": {", fields, "\n    }"));
  }
  return write_file(path, cat("{\n  \"version\": ", kReplayBaselineVersion,
                              ",\n  \"divergences\": {", join(blocks, ","), "\n  }\n}\n"));
}

void ReplayBaseline::judge(ReplayResult& result) const {
  if (!result.error.ok()) return;
  const auto entry = known_.find(relative_path(result.trace, folder_));
  auto known = entry == known_.end() ? std::map<std::string, std::uint64_t>() : entry->second;
  std::vector<std::string> excused;
  result.matches_baseline = !result.field_divergences.empty();
  for (const FieldDivergence& found : result.field_divergences) {
    const auto old = known.extract(found.field.path);
    if (old && old.mapped() <= found.frame) {
      excused.push_back(found.field.path);
      continue;
    }
    result.matches_baseline = false;
    result.warnings.push_back(cat(found.field.path, " diverges on frame ", found.frame,
                                  old ? cat(", earlier than the baseline's ", old.mapped())
                                      : ", and is not in the baseline"));
  }
  if (!excused.empty()) {
    result.caveats.push_back({Caveat::Kind::let_through,
                              cat("the baseline excuses ", excerpt(join(excused, ", "), 300))});
  }
  if (result.matches_baseline && result.has_nothing_left) {
    result.add_caveat(
        {Caveat::Kind::let_through,
         "the baseline excuses the whole state, so nothing was verified from there on; "
         "a trace with values lets it excuse single fields",
         true});
  }
  for (const auto& [path, frame] : known) {
    result.warnings.push_back(cat(path, " no longer diverges; take it out of the baseline"));
  }
}

}  // namespace lockstep
