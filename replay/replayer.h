#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/caveat.h"
#include "base/exit_code.h"
#include "base/status.h"
#include "oracle/request.h"
#include "oracle/runtime.h"
#include "replay/divergence.h"

namespace lockstep {

enum class Verdict : std::uint8_t { match, diverged, unverified, error };

[[nodiscard]] std::string_view name_of(Verdict verdict);

/// The first disagreement of one field.
struct FieldDivergence {
  std::uint64_t frame = 0;  ///< Steps since the start of the trace.
  std::uint64_t command_sequence = 0;
  Tick tick = 0;
  FieldDifference field;
};

struct ReplayResult {
  std::string trace;
  std::string runtime;  ///< Its spelling.
  Verdict verdict = Verdict::error;
  std::uint64_t frames = 0;
  std::uint64_t hashed_frames = 0;
  std::vector<std::string> ignored;
  std::optional<Divergence> divergence;
  std::vector<FieldDivergence> field_divergences;  ///< With keep_going.
  /// The steps that a keep_going replay could not play, since the runtime refused to follow.
  std::uint64_t frames_not_played = 0;
  bool ends_unhashed = false;     ///< A run ends on a step whose state was not compared.
  bool matches_baseline = false;  ///< It diverged, but in no way that is new or earlier.
  std::vector<std::string> warnings;
  absl::Status error;
  std::vector<Caveat> caveats;
  /// With keep_going: every field had diverged by the end, so the last frames verified nothing.
  bool has_nothing_left = false;
  bool is_of_logs = false;  ///< Its ticks are the rows of a log, which has no reset.

  /// Keeps it as a warning too.
  void add_caveat(Caveat caveat);
  /// Sets `verdict` from the divergence, the error and the caveats.
  void conclude(bool has_evidence);

  [[nodiscard]] ExitCode exit_code() const;
};

/// One reset or step, as a replay sees it. The references last for the call.
struct ReplayedStep {
  const Request& request;
  const Reply& expected;
  const Reply& actual;
  bool is_first_divergence;
  Session& session;
};

struct ReplayOptions {
  FieldMask mask;
  bool allow_unhashed = false;
  /// Go on to the end, and list the first divergence of each field.
  bool keep_going = false;
  /// Sees every reset and step, up to `steps_after_divergence` past the first divergence.
  std::function<void(const ReplayedStep&)> observer;
  std::uint64_t steps_after_divergence = 0;
  /// After a divergence, play again with each command a step early or late, and say if that helps.
  bool tries_shifted_input = false;
  /// How many threads one long trace may use on a compiled game.
  unsigned threads = 1;
};

/// Plays a trace on a fresh copy of the runtime, in constant memory.
[[nodiscard]] ReplayResult replay(const std::string& trace, const Runtime& runtime,
                                  const ReplayOptions& options = {});

/// Likewise, on the built-in game that the trace belongs to.
[[nodiscard]] ReplayResult replay_on_built_in(const std::string& trace,
                                              const RuntimeOptions& runtime_options,
                                              const ReplayOptions& options = {});

/// The given files, and the *.jsonl files, compressed or not, below the given folders.
absl::StatusOr<std::vector<std::string>> find_traces(const std::vector<std::string>& paths);

}  // namespace lockstep
