#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/memory/value_tree.h"
#include "oracle/protocol.h"

namespace lockstep {

/// The part of a profile that turns an original's memory into snapshots; see docs/value-maps.md.
/// It is immutable, and threads may share it.
class ValueMap {
 public:
  /// Reads these keys of a profile: pointer, symbols, values, stable_retro, won, lost, content,
  /// objectives, stages, invariants, unkeyed, whole_state and picture. Any other key must be among
  /// `own_keys`. A mistake is recorded in the profile's document.
  [[nodiscard]] static ValueMap read(const JsonNode& profile, MapContext context,
                                     const std::vector<std::string_view>& own_keys);

  /// With the profile's pointer type and symbols, for reading further addresses.
  [[nodiscard]] const MapContext& context() const { return context_; }
  /// A further condition, which may name this map's values by "path".
  [[nodiscard]] Condition read_condition(const JsonNode& node) const;
  /// A further value: {"path"} for one of this map's, or the keys of a Scalar and no others.
  [[nodiscard]] Scalar read_scalar(const JsonNode& node) const;
  /// What in the profile is likely a mistake, or was left out.
  [[nodiscard]] const std::vector<Caveat>& caveats() const { return *context_.warnings; }
  [[nodiscard]] bool has_values() const { return !values_.empty(); }

  /// Sets the values, status, reached and broken of a reply.
  absl::Status observe(Memory& memory, Reply& reply) const;
  absl::Status list_places(Memory& memory, ValuePlaces& places) const {
    return values_.list_places(memory, {}, "", places);
  }
  /// Running, unless "won" or "lost" holds; lost if both do.
  absl::StatusOr<GameStatus> status(Memory& memory) const;

  /// Sets content, stages, unkeyed and whole_state.
  void describe(Hello& hello) const;
  [[nodiscard]] const ScenarioInfo& info() const { return info_; }

 private:
  struct Named {
    std::string name;
    Condition condition;
  };

  void import_stable_retro(const JsonNode& node);
  void read_goals(const JsonNode& profile);
  std::vector<Named> read_named(const JsonNode& node, std::vector<std::string>& names) const;
  static absl::Status list_names(const std::vector<Named>& named, bool wanted, Memory& memory,
                                 std::string& json);

  MapContext context_;
  ValueTree values_;
  std::optional<Condition> won_;
  std::optional<Condition> lost_;
  std::vector<Named> content_;  // Sorted by name, like the invariants.
  std::vector<Named> invariants_;
  std::vector<std::string> unkeyed_;
  bool whole_state_ = false;
  ScenarioInfo info_;
};

}  // namespace lockstep
