#pragma once

#include <cstdint>
#include <vector>

#include "traverse/seek/archive.h"
#include "traverse/seek/random.h"

namespace lockstep::seek {

/// Where a playout starts, and a way that it tries before it plays at random.
struct Outset {
  std::uint32_t cell = 0;
  /// Nodes of another region, each the child of the one before.
  std::vector<std::uint32_t> borrowed;
};

/// Works in one region at a time, and follows progress out of it. Where it gets stuck it goes
/// back, often to fetch first what it could no longer reach.
class Dive {
 public:
  /// Before each round: works out how far each place is from a gain that the region lacks.
  void plan(const Archive& archive);
  /// Many threads may ask.
  [[nodiscard]] Outset pick_outset(const Archive& archive, bool may_borrow, Random& random) const;

  /// One of its playouts has come to this cell.
  void note_cell(const Archive& archive, std::uint32_t cell, bool is_new);
  /// After each round.
  void finish_round(Archive& archive, std::uint32_t playouts, Random& random);
  void enter(const Archive& archive, std::uint32_t region);

  void fields(auto& archive) { archive(region_, target_, idle_, tries_before_, is_careful_); }

 private:
  struct Bearing {
    std::uint32_t cell = kNone;  // The region's, in this place.
    std::uint32_t distance = kNone;
    std::uint32_t next = kNone;  // A place that is nearer.
  };

  [[nodiscard]] std::vector<std::uint32_t> choose_goals(const Archive& archive);
  [[nodiscard]] const Bearing& bearing_at(std::uint32_t place) const;
  [[nodiscard]] std::uint32_t pick_cell(const Archive& archive, bool heads_for_gain,
                                        Random& random) const;
  [[nodiscard]] Outset borrow_way(const Archive& archive, std::uint32_t cell, Random& random) const;
  [[nodiscard]] std::vector<std::uint32_t> way_from_region(const Archive& archive,
                                                           std::uint32_t node,
                                                           std::size_t least) const;
  [[nodiscard]] std::vector<std::uint32_t> way_through_gain(const Archive& archive,
                                                            std::uint32_t node,
                                                            std::size_t least) const;
  void go_elsewhere(Archive& archive, Random& random);

  std::uint32_t region_ = 0;
  std::uint32_t target_ = kNone;  // A place whose gain comes before any other.
  std::uint32_t idle_ = 0;        // Playouts since the region gained a cell.
  std::uint32_t tries_before_ = 0;
  bool is_careful_ = true;  // Whether it leaves for last the gains that cut off others.

  // From the plan.
  std::vector<Bearing> bearings_;       // By place.
  std::vector<std::uint32_t> touched_;  // The places that have one.
  std::uint32_t nearest_ = kNone;       // The distance of the region's nearest cell.
  std::uint32_t loss_allowed_ = 0;      // How many gains the next region may be cut off from.
};

/// A cell in one of the least tried places, whatever its progress.
[[nodiscard]] std::uint32_t pick_outlying_cell(const Archive& archive, Random& random);

}  // namespace lockstep::seek
