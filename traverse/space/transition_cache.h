#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "traverse/space/expander.h"

namespace lockstep {

/// All that an external runtime has shown, so that it is asked about each state only once, and any
/// state can be reached again by replay. It is for one thread at a time.
class TransitionCache {
 public:
  using Key = std::array<std::uint8_t, kExternalKeySize>;
  static constexpr std::uint32_t kNone = UINT32_MAX;

  /// A command, and the node at its other end.
  struct Link {
    std::uint32_t node = kNone;
    std::uint32_t command = 0;
  };
  struct Node {
    Key key{};
    GameStatus status = GameStatus::running;
    bool is_expanded = false;
    const std::vector<std::uint64_t>* marks = nullptr;
    Link parent;
    std::vector<Link> edges;
    /// A digest of its successors, and the way in by which they were first seen.
    std::optional<std::pair<std::uint64_t, Link>> future;
    Mark mark;
  };

  /// The entry is node 0.
  explicit TransitionCache(const Observation& entry) { add(entry, {}); }

  [[nodiscard]] std::uint32_t find(const std::uint8_t* key) const;
  [[nodiscard]] const Node& node(std::uint32_t id) const { return nodes_[id]; }
  [[nodiscard]] const Command& command(std::uint32_t id) const { return commands_[id]; }
  /// The commands from the entry through the link.
  [[nodiscard]] std::vector<Command> path_through(Link way_in) const;

  /// Records a node's moves, taking the saves of those that lead somewhere new. Returns the ways
  /// in to the running nodes that were known already.
  std::vector<std::pair<std::uint32_t, Link>> expand(std::uint32_t id, std::span<Transition> moves);
  /// Notes hidden state if these moves are not the ones that the node showed by another way in.
  void compare_future(std::uint32_t id, Link way_in, std::span<const Transition> moves);
  Mark take_mark(std::uint32_t id);

  /// An upper estimate of its memory.
  [[nodiscard]] std::size_t bytes() const { return bytes_ + saved_bytes_; }
  [[nodiscard]] std::size_t saved_bytes() const { return saved_bytes_; }

  std::optional<HiddenState> hidden_state;

 private:
  std::uint32_t add(const Observation& seen, Link parent);
  std::uint32_t command_id(const Command& command);
  void note_hidden_state(Link first, Link second);

  std::deque<Node> nodes_;
  absl::flat_hash_map<Key, std::uint32_t> ids_;
  std::vector<Command> commands_;
  absl::flat_hash_map<std::string, std::uint32_t> command_ids_;
  std::set<std::vector<std::uint64_t>> mark_sets_;
  std::size_t bytes_ = 0;
  std::size_t saved_bytes_ = 0;
};

}  // namespace lockstep
