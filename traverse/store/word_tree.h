#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traverse/store/node_table.h"

// Tree compression (Laarman, van de Pol and Weber, 2011): bytes are cut into words, each pair of
// words gets a number, then each pair of those numbers, and so on up to one pair, the root.
namespace lockstep {

/// Which words are paired. The first vertices are the words, and the last is the root.
class TreeShape {
 public:
  /// `changes` has a count for each of at least two words. Those that change are put near the root
  /// and spread evenly, and the others together in a subtree of their own. One that changes more
  /// often than all others together, like a puzzle's player, is put right under the root.
  explicit TreeShape(std::span<const std::uint32_t> changes);

  std::uint32_t words = 0;
  std::vector<std::uint32_t> parents;                  ///< By vertex.
  std::vector<std::array<std::uint32_t, 2>> children;  ///< By vertex, less `words`.
  /// Long runs of words that were not seen to change, as their first block and the block after.
  std::vector<std::array<std::uint32_t, 2>> steady_runs;

  struct BusyChild {
    enum class Kind : std::uint8_t { whole_word, last_word, busy_vertex, steady_vertex } kind;
    std::uint32_t index;   ///< A word, or a vertex less `words`.
    std::uint32_t parent;  ///< Less `words`.
    std::uint64_t factor;  ///< A word's, in the hash.
  };
  /// For a second child, and for the root's first.
  static constexpr std::uint32_t kSameParent = UINT32_MAX;
  /// The children of the vertices above the words that change, from the root down, if they are few.
  /// Unfolding them all is quicker than branching on which of them differ.
  std::vector<BusyChild> busy;

 private:
  void find_steady_runs(std::span<const std::uint32_t> changes);
  void find_busy_vertices(std::span<const std::uint32_t> changes);
  std::uint32_t pair_up(std::uint32_t left, std::uint32_t right);
  std::uint32_t join(std::span<const std::uint32_t> order, std::span<const double> weight_before);
};

/// Holds one string of bytes unfolded, so that the next costs only what differs from it.
class WordTree {
 public:
  /// `bytes` is zeroed, lasts as long as the tree, and has three bytes after it that no other
  /// thread uses.
  WordTree(const TreeShape& shape, NodeTable::User& nodes, std::span<std::uint8_t> bytes);

  struct Folded {
    std::uint64_t root;
    std::uint64_t hash;  ///< Of the bytes alone, and so the same in every process.
  };
  /// Of other bytes, which are padded likewise.
  Folded fold(const std::uint8_t* other);
  void unfold(std::uint64_t root);
  void prefetch(std::uint64_t root) const;
  /// Of the bytes that lie unfolded, as fold gives it.
  [[nodiscard]] std::uint64_t hash() const;
  /// Unfolds the root, and appends the words that this changes.
  void write_changes(std::uint64_t root, std::string& out);
  /// Makes such changes, and gives the new root. False if they are damaged.
  bool read_changes(std::string_view& in, std::uint64_t& root);

 private:
  [[nodiscard]] std::uint32_t word_in(const std::uint8_t* bytes, std::uint32_t word) const;
  void set_word(std::uint32_t word, std::uint32_t value);
  void mark_changed(std::uint32_t word);
  template <bool kKeeps>
  std::uint64_t pair_at(std::uint32_t vertex, const std::uint8_t* bytes, std::uint32_t& newest);
  void unfold_pair(std::uint32_t vertex, std::uint64_t pair, std::string* changes);

  const TreeShape& shape_;
  NodeTable::User& nodes_;
  std::span<std::uint8_t> bytes_;
  std::uint32_t words_;
  std::uint64_t sum_ = 0;               // Of each word times a factor of its own.
  std::uint32_t last_mask_;             // The last word may be short.
  std::vector<std::uint32_t> numbers_;  // By vertex, less words_; so is the next.
  std::vector<std::uint8_t> is_changed_;
};

}  // namespace lockstep
