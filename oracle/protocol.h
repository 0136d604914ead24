#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "canonical/pointer_set.h"
#include "canonical/sha256.h"
#include "sim/frame.h"

// The messages of protocol 1, which docs/protocol.md specifies.
namespace lockstep {

inline constexpr int kProtocolVersion = 1;

namespace refusal {
inline constexpr std::string_view kIllegalCommand = "illegal_command";
inline constexpr std::string_view kUnknownScenario = "unknown_scenario";
inline constexpr std::string_view kUnsupported = "unsupported";
inline constexpr std::string_view kBadRequest = "bad_request";
}  // namespace refusal

struct Command {
  std::string name;
  std::string args = "{}";  ///< A canonical JSON object.
  bool operator==(const Command&) const = default;
};

/// Where a run begins.
struct Start {
  std::string scenario;  ///< A name, or the path of a scenario file.
  std::uint64_t seed = 0;
};

/// One part of a campaign, which ends when the content id `goal` is reached.
struct Stage {
  std::string name;
  std::string goal;
};

/// What there is to find in a scenario.
struct ScenarioInfo {
  std::vector<std::string> content;
  std::vector<std::string> objectives;  ///< The content ids that are objectives.
  std::vector<Stage> stages;
  std::vector<std::string> invariants;
  std::optional<bool> has_goal;  ///< Whether the status is meant to become won, if that is known.
  std::string picture;           ///< JSON that says how to draw a state; empty if there is none.
  /// Samples of every command that the game has, legal or not, to hold its `legal` list against.
  std::vector<Command> commands;
};

struct Hello {
  std::string engine;
  std::string build;
  std::string game;  ///< Empty if not given.
  std::vector<std::string> capabilities;
  std::vector<std::string> scenarios;
  std::vector<std::string> volatile_fields;
  std::vector<std::string> unkeyed;
  std::vector<std::string> content;
  std::vector<Stage> stages;
  /// A canonical JSON object, or empty. The original is {"media":{"name","sha256"}}.
  std::string provenance;
  /// False if the values are known to leave out part of the state, as most RAM maps do.
  bool whole_state = true;
  std::optional<bool> has_goal;  ///< As ScenarioInfo's, for a runtime without `describe`.
  /// True if a step's reply holds all that a snapshot would, so that none need be asked for.
  bool whole_steps = false;
  /// Patterns, such as "*.lvl", for the names of the scenario files that it takes besides JSON.
  std::vector<std::string> scenario_files{};
  /// The most bytes in one of its lines, if that may be beyond the usual limit; else 0.
  std::uint64_t max_line_bytes = 0;

  [[nodiscard]] bool can(std::string_view capability) const;
};

/// The answer to reset, step, snapshot or restore. Members that hold JSON are in canonical form,
/// and empty when the runtime left them out. Reusing one Reply reuses its memory.
struct Reply {
  std::string error;  ///< The code of a refusal; empty if the request was accepted.
  std::string message;
  Tick tick = 0;
  std::string values;          ///< Without the volatile fields.
  std::optional<Digest> hash;  ///< As the runtime gave it; a Session fills it in from the values.
  std::optional<GameStatus> status;
  std::string events;
  std::string scene;
  std::string legal;    ///< Sorted command names, each once.
  std::string reached;  ///< Sorted content ids, each once.
  std::string broken;   ///< Sorted names of the invariants that the state breaks, if any.

  [[nodiscard]] bool ok() const { return error.empty(); }
  [[nodiscard]] bool has_state() const { return hash.has_value() || !values.empty(); }
  [[nodiscard]] bool is_over() const { return status.has_value() && status != GameStatus::running; }
  void clear();
  void refuse(std::string_view code, std::string_view why);
  bool operator==(const Reply&) const = default;
};

/// Whether a scenario is the path of a JSON file, which for any runtime is no name.
[[nodiscard]] bool is_scenario_file(std::string_view scenario);
/// Whether a scenario is the path of a file of any type that this runtime takes.
[[nodiscard]] bool is_scenario_file(const Hello& hello, const std::string& scenario);

/// The original that a hello's provenance names.
[[nodiscard]] std::optional<Digest> media_hash_of(const Hello& hello);

/// Takes volatile fields out of a reply's values, and hashes them again.
void drop_volatile(const PointerSet& volatile_fields, Reply& reply);

/// Between a list of names and the form of Reply::legal, reached and broken.
[[nodiscard]] std::string name_set_json(std::vector<std::string> names);
[[nodiscard]] std::vector<std::string> names_in(std::string_view name_set);

}  // namespace lockstep
