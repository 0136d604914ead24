#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "oracle/protocol.h"
#include "verify/compare/coverage.h"
#include "verify/compare/field_table.h"

namespace lockstep::compare {

/// How much a step that shows something new is worth, the most first.
enum class Rarity : std::uint8_t {
  landmark,  ///< A content id, an event type or an ending.
  notable,   ///< A region; a mix of events; a mix of sudden changes, as of a bounce or a death.
  common,    ///< A place within a region: rough values of a field, or of two neighbours.
  none,
};

/// States with the same content, scene and status form a region: a level, say.
[[nodiscard]] std::uint64_t region_of(const Reply& state);

/// Remembers what the model has shown so far, knowing nothing about the game.
class Novelty {
 public:
  /// Call it when the play jumps to another state.
  void begin(const Reply& state);
  /// Judges an accepted step.
  Rarity observe(const Command& command, const Reply& reply);
  /// The records that this step broke: twice a field's id for its low, and one more for its high.
  [[nodiscard]] const std::vector<std::uint32_t>& records() const { return records_; }

 private:
  template <class... Parts>
  void note(Rarity rarity, Parts... parts);
  void observe_region(const Reply& reply);
  void observe_events(const Command& command, std::string_view events);
  void observe_records();
  void observe_changes();
  void observe_places();
  [[nodiscard]] std::uint64_t span_of(std::uint32_t id) const;

  absl::flat_hash_set<std::uint64_t> seen_;
  FieldTable table_;
  std::vector<FieldRange> ranges_;
  std::vector<FieldValue> previous_;
  std::vector<FieldValue> fields_;
  std::vector<std::uint32_t> records_;
  std::uint64_t region_ = 0;
  Rarity best_ = Rarity::none;
};

}  // namespace lockstep::compare
