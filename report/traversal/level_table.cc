#include "report/traversal/level_table.h"

#include <algorithm>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "report/html/page.h"
#include "report/scenario_report.h"
#include "report/table.h"
#include "report/traversal/traversal_text.h"
#include "traverse/search/serialiser.h"

namespace lockstep {
namespace {

constexpr std::string_view kLevelOutcomes[] = {"won", "not won", "proved unwinnable",
                                               "with no goal", "failed"};

std::string outcome_text(const LevelRow& row) {
  return std::string(kLevelOutcomes[static_cast<std::size_t>(row.outcome)]);
}

std::string witness_path(const TraversalReport& report, const std::string& name) {
  const Witness* const witness = report.witness(name);
  return witness != nullptr ? witness->path : "";
}

LevelRow level_row(const TraversalReport& report) {
  using enum LevelRow::Outcome;
  LevelRow row{cat(report.scenario, report.stage ? ", stage " + *report.stage : "")};
  row.outcome = report.shortest_win ? won
                : !report.complete  ? not_won
                : report.has_goal   ? unwinnable
                                    : no_goal;
  if (row.outcome == won) row.detail = counted(*report.shortest_win, "command");
  if (row.outcome == not_won) row.detail = why_incomplete(report);
  row.states = report.states;
  const std::uint64_t count = report.softlocks.value_or(report.proved_softlocks.value_or(0));
  row.has_softlocks = count > 0;
  row.softlocks = report.softlocks ? with_commas(count)
                  : count > 0      ? "at least " + with_commas(count)
                                   : "unknown";
  row.win_witness = witness_path(report, "win");
  row.softlock_witness = witness_path(report, "softlock");
  return row;
}

std::string level_totals(std::span<const LevelRow> rows) {
  std::vector<std::string> parts;
  for (std::size_t outcome = 0; outcome < std::size(kLevelOutcomes); ++outcome) {
    const auto count =
        std::ranges::count(rows, static_cast<LevelRow::Outcome>(outcome), &LevelRow::outcome);
    if (count > 0) parts.push_back(cat(with_commas(count), " ", kLevelOutcomes[outcome]));
  }
  const auto trapped = std::ranges::count(rows, true, &LevelRow::has_softlocks);
  return cat(counted(rows.size(), "level"), ": ", join(parts, ", "),
             trapped > 0 ? cat("; ", with_commas(trapped), " with softlocks") : "");
}

std::string rows_path(const std::string& folder, const std::string& scenario) {
  return path_in(folder, sha256(scenario).hex());
}

}  // namespace

absl::Status leave_level_rows(const std::string& folder, const std::string& scenario,
                              const Traversal& traversal, const std::string& page) {
  std::vector<LevelRow> rows;
  for (const TraversalReport& report : traversal.reports) {
    rows.push_back(level_row(report));
    rows.back().page = page;
  }
  for (const std::string& stage : traversal.stages_not_entered) {
    rows.push_back({cat(traversal.reports.front().scenario, ", stage ", stage),
                    LevelRow::Outcome::not_won, "not entered"});
  }
  return write_file(rows_path(folder, scenario), encode(rows));
}

std::vector<LevelRow> collect_level_rows(const std::string& folder,
                                         std::span<const ScenarioResult> results) {
  std::vector<LevelRow> rows;
  for (const ScenarioResult& result : results) {
    const auto left =
        decode<std::vector<LevelRow>>(read_file(rows_path(folder, result.scenario)).value_or(""));
    if (left) {
      rows.insert(rows.end(), left->begin(), left->end());
      continue;
    }
    using enum LevelRow::Outcome;
    rows.push_back({result.scenario, result.code == ExitCode::inconclusive ? not_won : failed,
                    reason_of(result)});
  }
  return rows;
}

std::string level_table_text(std::span<const LevelRow> rows) {
  std::vector<TableRow> lines = {{"level", "outcome", "states", "softlocks", "witnesses"}};
  for (const LevelRow& row : rows) {
    std::vector<std::string> witnesses = {row.win_witness, row.softlock_witness};
    std::erase(witnesses, "");
    lines.push_back(
        {printable(row.level),
         cat(outcome_text(row), row.detail.empty() ? "" : ": ", excerpt(row.detail, 60)),
         with_commas(row.states), row.softlocks, printable(join(witnesses, " "))});
  }
  return cat(table_text(lines, ""), level_totals(rows), "\n");
}

absl::Status write_level_page(const std::string& path, const std::string& runtime,
                              std::span<const LevelRow> rows) {
  const auto link = [&](const std::string& file) {
    return file.empty() ? "" : relative_path(file, folder_of(path));
  };
  JsonWriter json;
  json.begin_object().field("title", "Levels").field("subtitle", runtime);
  json.field("totals", level_totals(rows)).key("levels").begin_array();
  for (const LevelRow& row : rows) {
    json.begin_object().field("level", row.level).field("outcome", outcome_text(row));
    json.field("detail", row.detail).field("states", row.states).field("softlocks", row.softlocks);
    json.field("page", link(row.page)).field("win", link(row.win_witness));
    json.field("softlock", link(row.softlock_witness)).end_object();
  }
  return write_page(path, json.end_array().end_object().text());
}

}  // namespace lockstep
