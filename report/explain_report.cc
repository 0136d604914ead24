#include "report/explain_report.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/line_reader.h"
#include "base/os/file.h"
#include "base/text.h"
#include "report/replay_report.h"
#include "report/table.h"

namespace lockstep {
namespace {

constexpr std::uint64_t kContextLines = 2;
constexpr std::size_t kSuspectsWithSource = 3;
constexpr std::size_t kFramesOnTerminal = 4;
constexpr std::size_t kWriteValueBytes = 60;
constexpr std::size_t kSourceLineBytes = 160;

using SourceLines = std::vector<std::pair<std::uint64_t, std::string>>;

SourceLines source_around(const target::Frame& place) {
  SourceLines lines;
  if (place.line == 0 || !is_regular_file(place.file)) return lines;
  absl::StatusOr<LineReader> reader = LineReader::open(place.file);
  for (std::string_view line;
       reader.ok() && reader->next(line) && reader->line_number() <= place.line + kContextLines;) {
    if (reader->line_number() + kContextLines < place.line) continue;
    std::string text(line);
    std::ranges::replace(text, '\t', ' ');
    lines.emplace_back(reader->line_number(), excerpt(text, kSourceLineBytes));
  }
  return lines;
}

std::string offset_text(const target::Frame& frame) {
  return cat(file_name_of(frame.module), frame.module.empty() ? "0x" : "+0x",
             absl::Hex(frame.offset));
}

std::string value_text(const std::optional<std::string>& json) {
  return json ? excerpt(*json, kSourceLineBytes) : "(absent)";
}

std::string origin_text(const explain::Explanation& explanation) {
  const FieldDifference& field = *explanation.origin;
  return cat("on tick ", explanation.tick, ", ", printable(field.path), " is ",
             value_text(field.actual), ", not ", value_text(field.expected));
}

TableRow write_row(const explain::Write& write, std::size_t frames) {
  return {write.is_actual ? "actual" : "expected",
          cat(write.tick),
          printable(write.path),
          excerpt(write.before, kWriteValueBytes),
          excerpt(write.after, kWriteValueBytes),
          stack_text(write.stack, frames)};
}

void write_source(const target::Frame& place, JsonWriter& json) {
  json.key("source").begin_array();
  for (const auto& [number, text] : source_around(place))
    json.begin_object().field("line", number).field("text", text).end_object();
  json.end_array();
}

}  // namespace

std::string frame_text(const target::Frame& frame) {
  const std::string where =
      frame.file.empty() ? offset_text(frame) : cat(file_name_of(frame.file), ":", frame.line);
  return printable(frame.function.empty()
                       ? where
                       : cat(excerpt(frame.function, kSourceLineBytes), " (", where, ")"));
}

std::string stack_text(std::span<const target::Frame> stack, std::size_t most) {
  std::vector<std::string> parts;
  for (const target::Frame& frame : stack.first(std::min(stack.size(), most)))
    parts.push_back(frame_text(frame));
  return join(parts, " < ");
}

void write_frame_members(const target::Frame& frame, JsonWriter& json) {
  json.field("function", frame.function.empty() ? offset_text(frame) : frame.function);
  json.field("file", frame.file.empty() ? std::nullopt : std::optional(frame.file));
  json.field("line", frame.line == 0 ? std::nullopt : std::optional(frame.line));
  if (frame.file.empty())
    json.field("module", file_name_of(frame.module)).field("offset", frame.offset);
}

std::string explanation_text(const explain::Explanation& explanation) {
  if (!explanation.origin) return "";
  std::string text = "\n";
  for (const std::string& finding : explanation.findings)
    text += cat("  ", printable(finding), "\n");
  text += cat("  origin: ", origin_text(explanation), "\n");
  if (!explanation.writes.empty()) {
    std::vector<TableRow> rows = {{" ", "side", "tick", "field", "old", "new", "written by"}};
    for (const explain::Write& write : explanation.writes) {
      TableRow& row = rows.emplace_back(write_row(write, kFramesOnTerminal));
      row.insert(row.begin(), write.is_first_difference ? ">" : " ");
    }
    text += cat("\n  writes, with > at the first that differs:\n", table_text(rows, "  "));
  }
  if (!explanation.suspects.empty()) text += "\n  suspects:\n";
  for (std::size_t rank = 1; const explain::Suspect& suspect : explanation.suspects) {
    text += cat("    ", rank, ". ", frame_text(suspect.place), ": ", printable(suspect.why), "\n");
    if (rank++ > kSuspectsWithSource) continue;
    for (const auto& [number, line] : source_around(suspect.place)) {
      text += cat(number == suspect.place.line ? "     > " : "       ",
                  absl::Dec(number, absl::kSpacePad5), "  ", line, "\n");
    }
  }
  return text;
}

std::string explanation_members(const explain::Explanation& explanation) {
  JsonWriter json;
  json.key("origin");
  if (explanation.origin) {
    write_field_members(*explanation.origin, json.begin_object().field("tick", explanation.tick));
    json.end_object();
  } else {
    json.value(nullptr);
  }
  json.field("findings", explanation.findings).key("writes").begin_array();
  for (const explain::Write& write : explanation.writes) {
    json.begin_object()
        .field("side", write.is_actual ? "actual" : "expected")
        .field("tick", write.tick)
        .field("path", write.path);
    json.key("old")
        .raw(write.before)
        .key("new")
        .raw(write.after)
        .field("first_difference", write.is_first_difference);
    json.key("stack").begin_array();
    for (const target::Frame& frame : write.stack) {
      write_frame_members(frame, json.begin_object());
      json.end_object();
    }
    json.end_array().end_object();
  }
  json.end_array().key("suspects").begin_array();
  for (const explain::Suspect& suspect : explanation.suspects) {
    write_frame_members(suspect.place, json.begin_object());
    write_source(suspect.place, json.field("why", suspect.why));
    json.end_object();
  }
  return "," + json.end_array().take();
}

std::string explanation_page_member(const explain::Explanation& explanation) {
  if (!explanation.origin) return "";
  JsonWriter json;
  json.key("explanation")
      .begin_object()
      .field("origin", origin_text(explanation))
      .field("findings", explanation.findings);
  json.key("writes").begin_array();
  for (const explain::Write& write : explanation.writes) {
    json.begin_object()
        .field("cells", write_row(write, write.stack.size()))
        .field("differs", write.is_first_difference)
        .end_object();
  }
  json.end_array().key("suspects").begin_array();
  for (const explain::Suspect& suspect : explanation.suspects) {
    json.begin_object()
        .field("place", frame_text(suspect.place))
        .field("line", suspect.place.line)
        .field("why", suspect.why);
    write_source(suspect.place, json);
    json.end_object();
  }
  return "," + json.end_array().end_object().take();
}

}  // namespace lockstep
