#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "verify/compare/context.h"
#include "verify/compare/novelty.h"
#include "verify/compare/path_cursor.h"
#include "verify/compare/random.h"

namespace lockstep::compare {

/// A path that is worth the oracle's time.
struct Candidate {
  Path path;
  /// Its leading steps that the opening or an earlier candidate holds too.
  std::uint64_t known_steps = 0;
};

/// Plays the model alone. It keeps a tree of the paths that showed something new, and plays on at
/// random from their ends, favouring the regions and ends that it has tried least.
class Corpus {
 public:
  /// Others may use the cursor between calls.
  Corpus(const Context& context, PathCursor& cursor, const Path& opening);

  /// Plays about that many more steps.
  absl::Status explore(std::uint64_t steps, const TimeBudget& deadline);
  /// Landmarks first, then a mix that favours rare nodes. It never runs out.
  Candidate next_candidate();
  [[nodiscard]] std::uint64_t steps_played() const { return steps_played_ + steps_searched(); }

 private:
  using NodeId = std::uint32_t;
  static constexpr NodeId kRoot = 0;

  // One stretch of play. Its nodes share it.
  struct Segment {
    NodeId origin = kRoot;
    Path moves;
    std::uint64_t steps_offered = 0;  // How far along it candidates have gone.
  };
  struct Node {
    std::uint32_t segment = 0;
    std::uint64_t steps = 0;  // Along the segment.
    std::uint64_t depth = 0;  // From the reset.
    NodeId landmark = kRoot;  // The last one on the way, itself included.
    std::uint32_t tries = 0;
  };
  struct Region {
    std::vector<NodeId> nodes;
    std::uint64_t tries = 0;
  };
  // A step of the segment in hand that is to become a node.
  struct Find {
    Rarity rarity = Rarity::none;
    std::uint64_t region = 0;
    bool is_dead_end = false;  // Not to be explored from.
  };
  struct Playout {
    Segment segment;
    std::map<std::uint64_t, Find> finds;                                  // By step.
    std::map<std::uint32_t, std::pair<std::uint64_t, Find>> new_records;  // By record.
  };

  [[nodiscard]] std::uint64_t steps_searched() const;
  absl::Status begin_playout(NodeId origin);
  absl::Status follow_model_search(const TimeBudget& deadline);
  absl::Status play_out(const TimeBudget& deadline);
  absl::Status play_randomly(Playout& playout, std::uint64_t length, const TimeBudget& deadline);
  bool observe(const Command* command, std::uint64_t step, Playout& playout);
  void keep(Playout playout);
  // Whether it is a landmark in a new region.
  [[nodiscard]] bool opens_region(const Find& find) const;
  void keep_shortened(const Segment& segment, const Find& find);
  NodeId add_node(std::uint64_t steps, const Find& find);
  NodeId pick_origin();
  NodeId pick_candidate();
  [[nodiscard]] Path path_to(NodeId id) const;

  const Context& context_;
  PathCursor& cursor_;
  Random random_;
  Novelty novelty_;
  std::vector<Segment> segments_;
  std::vector<Node> nodes_;
  std::vector<Region> regions_;
  std::unordered_map<std::uint64_t, std::size_t> region_index_;
  std::vector<NodeId> record_holders_;
  std::unordered_map<std::uint32_t, std::size_t> record_index_;
  std::array<std::vector<NodeId>, 3> waiting_;  // By rarity.
  std::size_t landmarks_offered_ = 0;
  std::vector<NodeId> landmarks_ = {kRoot};  // Where the model search starts.
  std::size_t landmarks_searched_ = 0;
  std::uint64_t steps_played_ = 0;
};

}  // namespace lockstep::compare
