#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "canonical/sha256.h"

// A gate has two halves. Its observer runs things and writes down what happened. Its judge turns
// that record alone into a status, so that `certify verify` can reach the same status later.
namespace lockstep {

/// From best to worst.
enum class GateStatus : std::uint8_t { pass, partial, pending, blocked, fail };

[[nodiscard]] std::string_view name_of(GateStatus status);

/// It starts as partial, and only evidence makes it a pass.
struct Judgement {
  /// Makes the status no better than `worse`.
  void lower(GateStatus worse, const std::string& reason);
  [[nodiscard]] GateStatus status() const {
    return worst == GateStatus::pass && !has_evidence ? GateStatus::partial : worst;
  }

  GateStatus worst = GateStatus::pass;  ///< What `lower` has been told.
  std::vector<std::string> reasons;     ///< Why it is not a pass.
  std::vector<std::string> limits;      ///< What even a pass does not show.
  bool has_evidence = false;
};

struct GateContext;

/// Writes the members of one case's record. An error fails the gate.
using GateObserver = std::function<absl::Status(const GateContext&, JsonWriter&)>;

struct GateKind {
  std::string_view name;
  /// Reads one case of a plan, reporting faults through the node. `has_own_lockstep` says whether
  /// the package brings the `lockstep` program, and with it the built-in games.
  GateObserver (*read)(const JsonNode& settings, bool has_own_lockstep);
  void (*judge)(const JsonNode& observed, const Digest& package, Judgement& judgement);
};

extern const GateKind kParserFixturesGate;
extern const GateKind kCleanBuildGate;
extern const GateKind kBlankProfileBootGate;
extern const GateKind kSaveLoadGate;
extern const GateKind kCheckGate;
extern const GateKind kReplayGate;
extern const GateKind kTraversalGate;
extern const GateKind kPackageContentsGate;
extern const GateKind kLinuxNativeGate;
extern const GateKind kWindowsNativeGate;
extern const GateKind kCommandGate;

/// Refuses any key but these and those that every case may have.
void allow_settings(const JsonNode& settings, std::initializer_list<std::string_view> keys);

/// A list of words, or a line for the shell.
struct GateCommand {
  /// `needed` are placeholders without which the command could not test what it should.
  static GateCommand read(const JsonNode& node, std::initializer_list<std::string_view> needed);

  std::vector<std::string> words;
  bool is_shell_line = false;
};

/// A runtime that comes out of the package, with its media.
struct GateRuntime {
  static GateRuntime read(const JsonNode& settings, bool has_own_lockstep, bool is_required = true);

  std::string spelling;
  std::string media;
};

/// Evidence if the recorded program exited with `expected`, and else a fail.
void expect_exit(const JsonNode& run, std::int64_t expected, Judgement& judgement);

/// Carries over the member "caveats", which an older Lockstep does not write.
void judge_caveats(const JsonNode& report, const std::string& subject, Judgement& judgement);

}  // namespace lockstep
