#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "traverse/seek/gain_set.h"
#include "traverse/seek/moves.h"

// What a seek has reached. The states with the same progress form a *region*, those of a region in
// one place a *cell*, and a cell keeps one *node* for each amount of disturbance.
namespace lockstep::seek {

inline constexpr std::uint32_t kNone = UINT32_MAX;
inline constexpr std::size_t kNodesInACell = 8;

/// A state, as the moves that lead to it from an earlier one. Node 0 is the entry.
struct Node {
  std::uint32_t parent = kNone;
  std::uint32_t first_move = 0;  ///< Its moves end where the next node's begin.
  std::uint32_t steps = 0;       ///< From the entry.
  std::uint32_t tries = 0;
  std::uint32_t place = 0;
  bool arrives = false;  ///< Whether its last step entered the place.
  bool is_gain = false;

  void fields(auto& archive) { archive(parent, first_move, steps, tries, place, arrives, is_gain); }
};

struct Cell {
  std::uint32_t region = 0;
  std::uint32_t place = 0;
  std::uint32_t tries = 0;
  std::array<std::uint32_t, kNodesInACell> nodes{};  ///< Each may be kNone.

  void fields(auto& archive) {
    archive(region, place, tries);
    for (std::uint32_t& node : nodes) archive(node);
  }
};

struct Region {
  std::uint64_t key = 0;
  std::uint64_t score = 0;
  /// A hash of the places of its gains, which tells which gold is gone where a gauge only counts.
  std::uint64_t gain_places = 0;
  std::uint32_t parent = kNone;  ///< From which it was first entered.
  std::uint32_t tries = 0;
  std::vector<std::uint32_t> cells;
  std::vector<std::uint32_t> entrances;  ///< The places in which it has been entered.
  GainSet held;
  GainSet settled;  ///< Those that it holds, or whose place it or an ancestor has been to.

  void fields(auto& archive) {
    archive(key, score, gain_places, parent, tries, cells, entrances, held, settled);
  }
};

struct Place {
  std::uint64_t key = 0;
  std::uint32_t tries = 0;
  std::vector<std::uint32_t> cells;
  std::vector<std::uint32_t> ways_in;  ///< Places from which it has been entered.
  GainSet leads_to;                    ///< By such ways, in whichever regions they were found.

  // Only for a place where progress has been made.
  std::uint32_t gain = kNone;          ///< Its number among those.
  std::vector<std::uint32_t> gained;   ///< The regions that were entered by a gain here.
  std::vector<std::uint32_t> ways_on;  ///< Nodes of gains that came next after one here.
  std::uint32_t taken = 0;             ///< Cells here that were made by a gain,
  std::uint32_t empty = 0;             ///< and those that were not, though their region lacked it.
  // Dives that have ended with this gain, and without getting here.
  std::uint32_t dives_with = 0;
  std::uint32_t dives_without = 0;

  void fields(auto& archive) {
    archive(key, tries, cells, ways_in, leads_to, gain, gained, ways_on, taken, empty, dives_with,
            dives_without);
  }
};

/// A state that a playout has passed.
struct Visit {
  std::uint64_t region = 0;
  std::uint64_t score = 0;
  std::uint64_t gain_places = 0;
  std::uint64_t place = 0;
  std::uint64_t place_before = 0;
  std::uint32_t slot = 0;
  std::uint32_t steps = 0;
  bool is_gain = false;
};

class Archive {
 public:
  enum class Worth : std::uint8_t { nothing, replacement, new_node, new_cell };

  [[nodiscard]] std::uint32_t find_cell(std::uint64_t region, std::uint64_t place) const;
  [[nodiscard]] Worth worth_of(const Visit& visit) const;
  /// Makes a node, the last of `nodes`, and returns its cell.
  std::uint32_t add(const Visit& visit, std::uint32_t from_region, std::uint32_t parent,
                    std::span<const Move> moves);

  /// The gains that are usually there, and that the region has yet to look for.
  [[nodiscard]] GainSet missing_in(std::uint32_t region) const;
  /// Those of them to which no known way leads from the region.
  [[nodiscard]] GainSet lost_in(std::uint32_t region) const;

  [[nodiscard]] std::span<const Move> moves_of(std::uint32_t node) const;
  /// To `node` from one of its ancestors; by default from the entry.
  [[nodiscard]] Moves way_to(std::uint32_t node, std::uint32_t from = 0) const;
  /// An upper estimate of its memory.
  [[nodiscard]] std::size_t bytes() const;

  /// After decoding.
  void rebuild_indices();
  void fields(auto& archive) {
    archive(nodes, cells, regions, places, gain_places, regions_by_score, moves_, usual_gains_);
  }

  std::vector<Node> nodes;
  std::vector<Cell> cells;
  std::vector<Region> regions;
  std::vector<Place> places;
  std::vector<std::uint32_t> gain_places;
  std::map<std::uint64_t, std::vector<std::uint32_t>> regions_by_score;

 private:
  std::uint32_t add_cell(const Visit& visit, std::uint32_t from_region);
  std::uint32_t add_region(const Visit& visit, std::uint32_t from_region, std::uint32_t place);
  void add_way_in(std::uint32_t place, std::uint32_t from);
  void add_way_on(std::uint32_t node);
  void spread_gains(std::uint32_t place);

  Moves moves_;
  GainSet usual_gains_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> cell_of_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> region_of_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> place_of_;
};

}  // namespace lockstep::seek
