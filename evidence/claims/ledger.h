#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "canonical/sha256.h"

// A ledger says how each fact about the original is known; docs/evidence.md gives the format.
namespace lockstep {

enum class ClaimClass : std::uint8_t {
  source,
  observed,
  measured,
  derived,
  inferred,
  hypothesis,
  design,
  compatibility,
  human_verdict,
};

inline constexpr std::array<std::string_view, 9> kClaimClassNames = {
    "source",     "observed", "measured",      "derived",      "inferred",
    "hypothesis", "design",   "compatibility", "human_verdict"};

struct IntegerType {
  unsigned bytes = 1;
  bool is_signed = false;
  bool is_big_endian = false;
};

/// A place in a file that is known by its hash.
struct Citation {
  enum class Kind : std::uint8_t {
    file,    ///< The file as a whole.
    bytes,   ///< Integers at `offsets`.
    state,   ///< `field` of a trace's values at `tick`.
    event,   ///< An event of the step that ends at `tick`.
    rate,    ///< How much `field` changes on every tick from `tick` to `last_tick`.
    result,  ///< `field` of a JSON or YAML file.
  };

  /// Equal for two citations of one place, whatever the file is called.
  [[nodiscard]] std::string identity() const;
  [[nodiscard]] bool is_of_a_trace() const {
    return kind == Kind::state || kind == Kind::event || kind == Kind::rate;
  }

  Kind kind = Kind::file;
  std::string path;
  Digest hash;
  std::vector<std::uint64_t> offsets;
  IntegerType type;
  std::string scenario;
  std::uint64_t tick = 0;
  std::uint64_t last_tick = 0;
  std::string field;  ///< A JSON Pointer.
  std::string event;  ///< Its type.
};

struct Claim {
  /// Its class, or "blocked".
  [[nodiscard]] std::string_view grade() const;
  /// Whether its class, once checked, says something about the original.
  [[nodiscard]] bool is_evidence() const {
    return blocked.empty() && claim_class <= ClaimClass::derived;
  }

  std::string id;
  std::string place;  ///< "FILE:LINE: byte N: POINTER".
  ClaimClass claim_class = ClaimClass::hypothesis;
  std::string statement;
  std::string blocked;   ///< The reason, if it is.
  std::string constant;  ///< The model's constant that it covers, if any.
  std::string value;     ///< JSON, or empty.
  std::optional<double> confidence;
  std::optional<Citation> citation;
  std::vector<std::size_t> from;      ///< Indices into the ledger.
  std::vector<std::string> formulas;  ///< One for each integer in `value`.
  std::string signature;              ///< A path.
};

struct Ledger {
  std::string path;
  std::string model;            ///< A built-in game's name, or empty.
  std::string allowed_signers;  ///< A path, or empty.
  std::string profile;          ///< A path, or empty.
  std::string model_place;
  std::vector<Claim> claims;
};

/// Checks the form only. Paths stay as written: they start at the ledger's folder.
absl::StatusOr<Ledger> read_ledger(const std::string& path);

/// The integers of a JSON integer or of (nested) arrays of them, in decimal; none for other values.
[[nodiscard]] std::vector<std::string> integers_in(std::string_view json);

}  // namespace lockstep
