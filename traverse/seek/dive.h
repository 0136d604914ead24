#pragma once

#include <cstdint>
#include <vector>

#include "traverse/seek/archive.h"
#include "traverse/seek/random.h"

namespace lockstep::seek {

/// Works in one region at a time, and follows any progress out of it. Where it gets stuck it goes
/// back, often to fetch first what it could no longer reach.
class Dive {
 public:
  /// Before each round: works out how far each place is from a gain that the region lacks.
  void plan(const Archive& archive);
  /// The cell to play on from. Many threads may ask.
  [[nodiscard]] std::uint32_t pick_cell(const Archive& archive, Random& random) const;

  /// One of its playouts has made this cell.
  void note_new_cell(const Archive& archive, std::uint32_t cell);
  /// After each round.
  void finish_round(Archive& archive, std::uint32_t playouts, Random& random);
  void enter(const Archive& archive, std::uint32_t region);

  void fields(auto& archive) { archive(region_, target_, idle_, tries_before_); }

 private:
  [[nodiscard]] std::vector<bool> gains_held(const Archive& archive) const;
  [[nodiscard]] std::uint32_t distance_of(std::uint32_t place) const;
  void go_elsewhere(Archive& archive, Random& random);

  std::uint32_t region_ = 0;
  std::uint32_t target_ = kNone;  // A place whose gain comes before any other.
  std::uint32_t idle_ = 0;        // Playouts since the region gained a cell.
  std::uint32_t tries_before_ = 0;

  absl::flat_hash_map<std::uint32_t, std::uint32_t> distances_;  // By place.
  std::uint32_t nearest_ = kNone;                                // Of the region's cells.
};

/// A cell in one of the least tried places, whatever its progress.
[[nodiscard]] std::uint32_t pick_outlying_cell(const Archive& archive, Random& random);

}  // namespace lockstep::seek
