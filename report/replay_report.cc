#include "report/replay_report.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/table.h"

namespace lockstep {
namespace {

constexpr std::size_t kShownFields = 40;
constexpr std::size_t kCellBytes = 200;

std::string field_cell(const std::optional<std::string>& json, std::string_view absent) {
  return json ? excerpt(*json, kCellBytes) : std::string(absent);
}

std::string hash_text(const std::optional<Digest>& hash) { return hash ? hash->hex() : "(none)"; }

std::string more_fields(std::size_t count) {
  if (count <= kShownFields) return "";
  return cat("    and ", with_commas(count - kShownFields), " more; --json lists them all\n");
}

std::string divergence_text(const Divergence& divergence) {
  std::string text = cat("  expected hash  ", hash_text(divergence.expected_hash),
                         "\n  actual hash    ", hash_text(divergence.actual_hash), "\n");
  if (!divergence.fields.empty()) {
    std::vector<TableRow> rows = {{"field", "expected", "actual", "previous"}};
    for (const FieldDifference& field : divergence.fields) {
      if (rows.size() > kShownFields) break;
      rows.push_back({excerpt(field.path, kCellBytes), field_cell(field.expected, "(absent)"),
                      field_cell(field.actual, "(absent)"), field_cell(field.previous, "-")});
    }
    text += cat("\n", table_text(rows, "    "), more_fields(divergence.fields.size()), "\n");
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
    rows.push_back({excerpt(found.field.path, kCellBytes), cat(found.frame), cat(found.tick),
                    field_cell(found.field.expected, "(absent)"),
                    field_cell(found.field.actual, "(absent)")});
  }
  return cat("  first divergence of each field:\n", table_text(rows, "    "),
             more_fields(result.field_divergences.size()));
}

void write_json_or_null(JsonWriter& json, std::string_view key,
                        const std::optional<std::string>& value) {
  json.key(key).raw(value.value_or("null"));
}

void write_field_members(const FieldDifference& field, JsonWriter& json) {
  json.field("path", field.path);
  write_json_or_null(json, "expected", field.expected);
  write_json_or_null(json, "actual", field.actual);
  write_json_or_null(json, "previous", field.previous);
  // A field whose value is null would otherwise look the same as one that is not there.
  if (!field.expected || !field.actual)
    json.field("absent", field.expected ? "actual" : "expected");
}

void write_divergence(const Divergence& divergence, JsonWriter& json) {
  const auto hex = [](const std::optional<Digest>& hash) {
    return hash ? std::optional(hash->hex()) : std::nullopt;
  };
  json.begin_object().field("tick", divergence.tick);
  json.field("command_sequence", divergence.command_sequence);
  json.field("expected_hash", hex(divergence.expected_hash));
  json.field("actual_hash", hex(divergence.actual_hash)).key("fields").begin_array();
  for (const FieldDifference& field : divergence.fields) {
    write_field_members(field, json.begin_object());
    json.end_object();
  }
  json.end_array().field("notes", divergence.notes).key("recent_commands").begin_array();
  for (const PlayedCommand& played : divergence.recent_commands) {
    json.begin_object().field("sequence", played.sequence).field("tick", played.tick);
    json.field("command", played.command.name).key("args").raw(played.command.args).end_object();
  }
  json.end_array().end_object();
}

}  // namespace

std::string replay_headline(const ReplayResult& result) {
  const std::string counts =
      cat(counted(result.frames, "frame"), ", ", with_commas(result.hashed_frames), " hashed");
  switch (result.verdict) {
    case Verdict::match:
      return cat("match (", counts, ")");
    case Verdict::unverified:
      return cat("unverified (", counts, ")",
                 result.ends_unhashed
                     ? ": the last step carries no state; --allow-unhashed accepts that"
                     : "");
    case Verdict::diverged:
      return cat("diverged at tick ", result.divergence->tick, ", sequence ",
                 result.divergence->command_sequence,
                 result.divergence->command_sequence == 0 ? " (the reset)" : "",
                 result.matches_baseline ? ", as the baseline allows" : "");
    default:
      return "error";
  }
}

std::string replay_text(const ReplayResult& result, const std::string& reproduce) {
  std::string text = cat(printable(result.trace), ": ", replay_headline(result), "\n");
  text += caveats_text(result.caveats);
  if (result.verdict != Verdict::diverged) return text;
  if (!result.matches_baseline) text += divergence_text(*result.divergence);
  text += field_divergences_text(result);
  if (result.frames_not_played > 0) {
    text += cat("  not played: the last ", counted(result.frames_not_played, "frame"),
                ", after a command that only one side refused\n");
  }
  return reproduce.empty() ? text : cat(text, "  reproduce: ", printable(reproduce), "\n");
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
  return mask.by_values ? words + " --by-values" : words;
}

std::string replay_command_line(const std::string& trace, const std::string& runtime,
                                const std::string& media, const FieldMask& mask) {
  return cat("lockstep replay ", shell_quoted(trace), " --runtime ", shell_quoted(runtime),
             media.empty() ? "" : " --media " + shell_quoted(media), mask_arguments(mask));
}

std::string replay_json(const ReplayResult& result) {
  JsonWriter json;
  write_replay_members(result, json.begin_object());
  return json.end_object().take();
}

void write_replay_members(const ReplayResult& result, JsonWriter& json) {
  json.field("trace", result.trace).field("verdict", name_of(result.verdict));
  json.field("frames", result.frames).field("hashed_frames", result.hashed_frames);
  json.field("ignored", result.ignored).key("divergence");
  if (result.divergence && result.verdict == Verdict::diverged) {
    write_divergence(*result.divergence, json);
  } else {
    json.value(nullptr);
  }
  json.field("runtime", result.runtime).field("warnings", result.warnings);
  write_caveats(result.caveats, json);
  if (!result.error.ok()) json.field("error", message_of(result.error));
  if (result.field_divergences.empty()) return;
  json.field("matches_baseline", result.matches_baseline);
  json.field("frames_not_played", result.frames_not_played).key("field_divergences").begin_array();
  for (const FieldDivergence& found : result.field_divergences) {
    write_field_members(found.field, json.begin_object());
    json.field("frame", found.frame).field("tick", found.tick);
    json.field("command_sequence", found.command_sequence).end_object();
  }
  json.end_array();
}

}  // namespace lockstep
