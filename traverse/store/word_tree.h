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
  /// and spread evenly, and the others together in a subtree of their own.
  explicit TreeShape(std::span<const std::uint32_t> changes);

  std::uint32_t words = 0;
  std::vector<std::uint32_t> parents;                  ///< By vertex.
  std::vector<std::array<std::uint32_t, 2>> children;  ///< By vertex, less `words`.

 private:
  std::uint32_t join(std::span<const std::uint32_t> order, std::span<const double> weight_before);
};

/// Holds one string of bytes unfolded, so that the next costs only what differs from it.
class WordTree {
 public:
  /// `bytes` is zeroed, lasts as long as the tree, and has three readable bytes after it.
  WordTree(const TreeShape& shape, NodeTable::User& nodes, std::span<std::uint8_t> bytes);

  /// The root of other bytes, which are padded likewise.
  std::uint64_t fold(const std::uint8_t* other);
  void unfold(std::uint64_t root);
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
  std::uint32_t last_mask_;             // The last word may be short.
  std::vector<std::uint32_t> numbers_;  // By vertex, less words_; so is the next.
  std::vector<std::uint8_t> is_changed_;
};

}  // namespace lockstep
