#include "report/replay_report.h"

#include <algorithm>
#include <map>

#include "base/cat.h"
#include "base/text.h"
#include "canonical/alignment.h"
#include "report/caveats.h"
#include "report/table.h"

namespace lockstep {
namespace {

constexpr std::size_t kShownFields = 40;
constexpr std::size_t kCellBytes = 200;
constexpr std::size_t kShownGroups = 12;
// For --json without --full.
constexpr std::size_t kJsonFields = 1000;
constexpr std::size_t kJsonValueBytes = 4096;
constexpr std::size_t kJsonListBytes = std::size_t{128} << 10;

using FieldGroups = std::vector<std::pair<std::string, std::uint64_t>>;

const FieldDifference& field_of(const FieldDifference& field) { return field; }
const FieldDifference& field_of(const FieldDivergence& found) { return found.field; }

FieldGroups most_first(const std::map<std::string, std::uint64_t>& counts, std::size_t limit) {
  FieldGroups groups(counts.begin(), counts.end());
  std::ranges::stable_sort(groups, std::greater(), &FieldGroups::value_type::second);
  groups.resize(std::min(groups.size(), limit));
  return groups;
}

template <class Field>
FieldGroups groups_of(const std::vector<Field>& fields, std::size_t limit) {
  std::map<std::string, std::uint64_t> counts;
  for (const Field& field : fields) ++counts[pattern_of(field_of(field).path)];
  return most_first(counts, limit);
}

std::string field_cell(const std::optional<std::string>& json, std::string_view absent) {
  return json ? excerpt(*json, kCellBytes) : std::string(absent);
}

std::string hash_text(const std::optional<Digest>& hash) { return hash ? hash->hex() : "(none)"; }

template <class Field>
std::string more_fields(const std::vector<Field>& fields) {
  if (fields.size() <= kShownFields) return "";
  std::vector<TableRow> rows;
  for (const auto& [pattern, count] : groups_of(fields, kShownGroups)) {
    rows.push_back({excerpt(pattern, kCellBytes), with_commas(count)});
  }
  return cat("    and ", with_commas(fields.size() - kShownFields),
             " more, which --json --full lists. Most are among these:\n",
             table_text(rows, "      "));
}

std::string field_name(const FieldDifference& field) {
  const std::string name = excerpt(field.path, kCellBytes);
  if (pattern_of(field.path).ends_with("/*") && (!field.expected || !field.actual)) {
    return name + (field.actual ? " (inserted)" : " (removed)");
  }
  return field.actual_path.empty()
             ? name
             : cat(name, " (actual ", excerpt(field.actual_path, kCellBytes), ")");
}

std::string divergence_text(const Divergence& divergence) {
  std::string text;
  if (divergence.expected_hash || divergence.actual_hash) {
    text = cat("  expected hash  ", hash_text(divergence.expected_hash), "\n  actual hash    ",
               hash_text(divergence.actual_hash), "\n");
  }
  if (!divergence.fields.empty()) {
    std::vector<TableRow> rows = {{"field", "expected", "actual", "previous"}};
    for (const FieldDifference& field : divergence.fields) {
      if (rows.size() > kShownFields) break;
      rows.push_back({field_name(field), field_cell(field.expected, "(absent)"),
                      field_cell(field.actual, "(absent)"), field_cell(field.previous, "-")});
    }
    text += cat("\n", table_text(rows, "    "), more_fields(divergence.fields), "\n");
  }
  for (const std::string& note : divergence.notes) text += cat("  ", excerpt(note, 500), "\n");
  if (divergence.recent_commands.empty()) return text;
  std::vector<TableRow> rows;
  rows.reserve(divergence.recent_commands.size());
  for (const PlayedCommand& played : divergence.recent_commands) {
    rows.push_back({cat("#", played.sequence), cat("tick ", played.tick),
                    excerpt(cat(played.command.name, " ", played.command.args), kCellBytes)});
  }
  return cat(text, "  last commands:\n", table_text(rows, "    "));
}

std::string field_divergences_text(const ReplayResult& result) {
  if (result.field_divergences.empty()) return "";
  std::vector<TableRow> rows = {{"field", "frame", "tick", "expected", "actual"}};
  for (const FieldDivergence& found : result.field_divergences) {
    if (rows.size() > kShownFields) break;
    rows.push_back({field_name(found.field), cat(found.frame), cat(found.tick),
                    field_cell(found.field.expected, "(absent)"),
                    field_cell(found.field.actual, "(absent)")});
  }
  return cat("  first divergence of each field:\n", table_text(rows, "    "),
             more_fields(result.field_divergences));
}

// Writes as many as a reader can use, and sums up all of them if that leaves some out.
template <class Field, class Write>
void write_fields(std::string_view name, const std::vector<Field>& fields, bool is_full,
                  JsonWriter& json, const Write& write_more) {
  const std::size_t start = json.key(name).begin_array().text().size();
  std::size_t listed = 0;
  for (const Field& field : fields) {
    if (!is_full && (listed == kJsonFields || json.text().size() - start > kJsonListBytes)) break;
    write_field_members(field_of(field), json.begin_object(), is_full);
    write_more(field);
    json.end_object();
    ++listed;
  }
  json.end_array();
  if (listed == fields.size()) return;
  json.field(cat(name, "_not_listed"), fields.size() - listed);
  json.key(cat(name, "_summary")).begin_array();
  for (const auto& [pattern, count] : groups_of(fields, kShownFields)) {
    json.begin_object().field("path", pattern).field("count", count).end_object();
  }
  json.end_array();
}

void write_divergence(const Divergence& divergence, bool is_full, JsonWriter& json) {
  const auto hex = [](const std::optional<Digest>& hash) {
    return hash ? std::optional(hash->hex()) : std::nullopt;
  };
  json.begin_object().field("tick", divergence.tick);
  json.field("command_sequence", divergence.command_sequence);
  json.field("expected_hash", hex(divergence.expected_hash));
  json.field("actual_hash", hex(divergence.actual_hash));
  write_fields("fields", divergence.fields, is_full, json, [](const FieldDifference&) {});
  json.field("notes", divergence.notes).key("recent_commands").begin_array();
  for (const PlayedCommand& played : divergence.recent_commands) {
    json.begin_object().field("sequence", played.sequence).field("tick", played.tick);
    json.field("command", played.command.name).key("args").raw(played.command.args).end_object();
  }
  json.end_array().end_object();
}

}  // namespace

std::string replay_headline(const ReplayResult& result) {
  const std::string counts = result.is_of_logs ? counted(result.frames, "frame")
                                               : cat(counted(result.frames, "frame"), ", ",
                                                     with_commas(result.hashed_frames), " hashed");
  switch (result.verdict) {
    case Verdict::match:
      return cat("match (", counts, ")");
    case Verdict::unverified:
      return cat("unverified (", counts, ")",
                 result.ends_unhashed
                     ? ": the last step carries no state; --allow-unhashed accepts that"
                     : "");
    case Verdict::diverged:
      if (result.is_of_logs) return cat("diverged at frame ", result.divergence->tick);
      return cat("diverged at tick ", result.divergence->tick, ", sequence ",
                 result.divergence->command_sequence,
                 result.divergence->command_sequence == 0 ? " (the reset)" : "",
                 result.matches_baseline ? ", as the baseline allows" : "");
    default:
      return "error";
  }
}

std::string replay_text(const ReplayResult& result, const std::string& reproduce,
                        const std::string& oracle) {
  std::string text = cat(printable(result.trace), ": ", replay_headline(result), "\n");
  text += caveats_text(result.caveats);
  if (result.verdict != Verdict::diverged) return text;
  if (!result.matches_baseline) text += divergence_text(*result.divergence);
  text += field_divergences_text(result);
  if (result.frames_not_played > 0) {
    text += cat("  not played: the last ", counted(result.frames_not_played, "frame"),
                ", after a command that only one side refused\n");
  }
  if (const std::string explain = explain_command_line(reproduce, oracle); !explain.empty()) {
    text += cat("  find the cause: ", printable(explain), "\n");
  }
  return reproduce.empty() ? text : cat(text, "  reproduce: ", printable(reproduce), "\n");
}

std::string replay_line(const ReplayResult& result) {
  std::string text = cat(printable(result.trace), ": ", replay_headline(result));
  if (result.divergence && !result.divergence->fields.empty()) {
    const std::vector<FieldDifference>& fields = result.divergence->fields;
    text += cat(": ", field_name(fields.front()),
                fields.size() > 1 ? cat(" and ", with_commas(fields.size() - 1), " more") : "");
  }
  return text + "\n";
}

std::string explain_command_line(const std::string& reproduce, const std::string& oracle) {
  constexpr std::string_view kReplay = "lockstep replay ";
  constexpr std::string_view kKeepGoing = " --keep-going";
  std::string_view words = reproduce;
  if (!words.starts_with(kReplay)) return "";
  words.remove_prefix(kReplay.size());
  if (words.ends_with(kKeepGoing)) words.remove_suffix(kKeepGoing.size());
  return cat("lockstep explain ", words, oracle.empty() ? "" : " --oracle " + shell_quoted(oracle));
}

std::vector<std::string> divergence_groups(std::span<const ReplayResult> results) {
  std::map<std::string, std::uint64_t> counts;
  for (const ReplayResult& result : results) {
    if (result.verdict != Verdict::diverged) continue;
    const std::vector<FieldDifference>& fields = result.divergence->fields;
    ++counts[fields.empty() ? "/@hash" : pattern_of(fields.front().path)];
  }
  std::vector<std::string> lines;
  for (const auto& [pattern, count] : most_first(counts, kShownGroups)) {
    lines.push_back(cat(excerpt(pattern, kCellBytes), ": ", counted(count, "trace")));
  }
  return lines;
}

std::string replay_summary(std::span<const ReplayResult> results) {
  std::vector<std::string> parts;
  for (const auto verdict :
       {Verdict::match, Verdict::diverged, Verdict::unverified, Verdict::error}) {
    const auto count = std::count_if(results.begin(), results.end(),
                                     [&](const auto& result) { return result.verdict == verdict; });
    if (count > 0) parts.push_back(cat(count, " ", name_of(verdict)));
  }
  return cat(counted(results.size(), "trace"), ": ", join(parts, ", "));
}

std::string mask_arguments(const FieldMask& mask) {
  std::string words;
  for (const std::string& pointer : mask.only.patterns())
    words += " --only " + shell_quoted(pointer);
  for (const std::string& pointer : mask.ignore.patterns())
    words += " --ignore " + shell_quoted(pointer);
  for (const std::string& pointer : mask.keys) words += " --key " + shell_quoted(pointer);
  for (const FieldMask::Tolerance& tolerance : mask.tolerances) {
    words +=
        " --tolerance " + shell_quoted(cat(tolerance.fields.patterns()[0], "=", tolerance.amount));
  }
  return mask.by_values ? words + " --by-values" : words;
}

std::string replay_command_line(const std::string& trace, const std::string& runtime,
                                const std::string& media, const FieldMask& mask) {
  return cat("lockstep replay ", shell_quoted(trace), " --runtime ", shell_quoted(runtime),
             media.empty() ? "" : " --media " + shell_quoted(media), mask_arguments(mask));
}

std::string replay_json(const ReplayResult& result, const ReplayJsonOptions& options) {
  JsonWriter json;
  write_replay_members(result, json.begin_object(), options);
  return json.end_object().take();
}

void write_field_members(const FieldDifference& field, JsonWriter& json, bool is_full) {
  json.field("path", field.path);
  std::vector<std::string_view> shortened;
  const auto write = [&](std::string_view key, const std::optional<std::string>& value) {
    if (is_full || !value || value->size() <= kJsonValueBytes) {
      json.key(key).raw(value.value_or("null"));
    } else {
      json.field(key, excerpt(*value, kCellBytes));
      shortened.push_back(key);
    }
  };
  write("expected", field.expected);
  write("actual", field.actual);
  write("previous", field.previous);
  // A field whose value is null would otherwise look the same as one that is not there.
  if (!field.expected || !field.actual) {
    json.field("absent", field.expected ? "actual" : "expected");
  }
  if (!field.actual_path.empty()) json.field("actual_path", field.actual_path);
  if (!shortened.empty()) json.field("shortened", shortened);
}

void write_replay_members(const ReplayResult& result, JsonWriter& json,
                          const ReplayJsonOptions& options) {
  json.field("trace", result.trace).field("verdict", name_of(result.verdict));
  json.field("frames", result.frames).field("hashed_frames", result.hashed_frames);
  json.field("ignored", result.ignored).key("divergence");
  if (result.divergence && result.verdict == Verdict::diverged) {
    write_divergence(*result.divergence, options.is_full, json);
    if (!options.explain.empty()) json.field("explain", options.explain);
  } else {
    json.value(nullptr);
  }
  json.field("runtime", result.runtime).field("warnings", result.warnings);
  write_caveats(result.caveats, json);
  if (!result.error.ok()) json.field("error", message_of(result.error));
  if (result.field_divergences.empty()) return;
  json.field("matches_baseline", result.matches_baseline);
  json.field("frames_not_played", result.frames_not_played);
  write_fields("field_divergences", result.field_divergences, options.is_full, json,
               [&](const FieldDivergence& found) {
                 json.field("frame", found.frame).field("tick", found.tick);
                 json.field("command_sequence", found.command_sequence);
               });
}

}  // namespace lockstep
