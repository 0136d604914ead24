#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json_writer.h"
#include "replay/replayer.h"

namespace lockstep {

/// The verdict in a few words.
[[nodiscard]] std::string replay_headline(const ReplayResult& result);

/// For a terminal, ending in a line break. `reproduce` is the command line that shows it again, and
/// `oracle` the runtime that the trace came from, if that is known.
[[nodiscard]] std::string replay_text(const ReplayResult& result, const std::string& reproduce,
                                      const std::string& oracle = "");

/// One line, for a report on many traces.
[[nodiscard]] std::string replay_line(const ReplayResult& result);

/// The `lockstep explain` that fits a `lockstep replay` command line; empty for any other.
[[nodiscard]] std::string explain_command_line(const std::string& reproduce,
                                               const std::string& oracle = "");

/// How many traces diverge first in each field, as in "/objects/*/x: 12 traces", most first.
[[nodiscard]] std::vector<std::string> divergence_groups(std::span<const ReplayResult> results);

/// "3 traces: 2 match, 1 diverged".
[[nodiscard]] std::string replay_summary(std::span<const ReplayResult> results);

/// The options that ask for this mask on a command line, each with a space before it.
[[nodiscard]] std::string mask_arguments(const FieldMask& mask);

/// The command line that shows a replay's result again. `media` may be empty.
[[nodiscard]] std::string replay_command_line(const std::string& trace, const std::string& runtime,
                                              const std::string& media, const FieldMask& mask);

struct ReplayJsonOptions {
  bool is_full = false;  ///< List every field with its whole value, however long that gets.
  std::string explain;   ///< The command line, if there is one.
};

[[nodiscard]] std::string replay_json(const ReplayResult& result,
                                      const ReplayJsonOptions& options = {});

/// The members of the --json object, so that a caller can add its own.
void write_replay_members(const ReplayResult& result, JsonWriter& json,
                          const ReplayJsonOptions& options = {});

/// The members of one of its fields.
void write_field_members(const FieldDifference& field, JsonWriter& json, bool is_full = false);

}  // namespace lockstep
