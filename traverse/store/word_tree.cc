#include "traverse/store/word_tree.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

#include "base/little_endian.h"
#include "traverse/store/record_layout.h"
#include "traverse/store/varint.h"

namespace lockstep {
namespace {

using FourWords [[gnu::vector_size(16)]] = std::uint32_t;
constexpr std::uint32_t kWordsInABlock = 16;
constexpr std::uint32_t kLeastBlocksInARun = 4;
constexpr std::size_t kMostBusyVertices = 24;

std::uint64_t factor_of(std::uint32_t word) { return scrambled(word + 1) | 1; }

// What a change of one word adds to the sum behind the hash.
std::uint64_t sum_change(std::uint32_t word, std::uint32_t before, std::uint32_t after) {
  return (std::uint64_t{after} - before) * factor_of(word);
}

// A bit for each word of the block that differs. Most blocks have none.
[[gnu::always_inline]] inline unsigned differing_words(const std::uint8_t* one,
                                                       const std::uint8_t* other) {
  FourWords differences[4];
  FourWords any{};
#pragma GCC unroll 4
  for (std::size_t part = 0; part < 4; ++part) {
    FourWords a;
    FourWords b;
    std::memcpy(&a, one + part * sizeof a, sizeof a);
    std::memcpy(&b, other + part * sizeof b, sizeof b);
    any |= differences[part] = a ^ b;
  }
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(any);
  if ((halves[0] | halves[1]) == 0) [[likely]]
    return 0;
  FourWords bits{};
#pragma GCC unroll 4
  for (unsigned part = 0; part < 4; ++part) {
    bits |= std::bit_cast<FourWords>(differences[part] != 0) & (FourWords{1, 2, 4, 8} << 4 * part);
  }
  return bits[0] | bits[1] | bits[2] | bits[3];
}

void append_varint(std::uint64_t number, std::string& out) {
  std::uint8_t room[kMostVarintBytes];
  out += as_text(room, static_cast<std::size_t>(put_varint(number, room) - room));
}

bool read_varint(std::string_view& in, std::uint64_t& number) {
  std::uint8_t room[kMostVarintBytes] = {};
  std::memcpy(room, in.data(), std::min(in.size(), sizeof room));
  const std::uint8_t* end = room;
  number = take_varint(end);
  if (static_cast<std::size_t>(end - room) > in.size()) return false;
  in.remove_prefix(static_cast<std::size_t>(end - room));
  return true;
}

}  // namespace

TreeShape::TreeShape(std::span<const std::uint32_t> changes)
    : words(static_cast<std::uint32_t>(changes.size())), parents(2 * changes.size() - 1) {
  std::vector<std::uint32_t> order(words);
  std::iota(order.begin(), order.end(), 0);
  const auto restless = std::ranges::max_element(changes);
  const bool sets_one_apart =
      std::uint64_t{2} * *restless > std::accumulate(changes.begin(), changes.end(), 0ULL);
  if (sets_one_apart) order.erase(order.begin() + (restless - changes.begin()));
  const auto changing =
      std::ranges::stable_partition(order, [&](std::uint32_t word) { return changes[word] == 0; });
  const auto steady = static_cast<double>(order.size() - changing.size());
  std::vector<double> weight_before = {0};
  weight_before.reserve(words + 1);
  for (const std::uint32_t word : order) {
    weight_before.push_back(weight_before.back() +
                            (changes[word] == 0 ? 1 / steady : std::log2(1.0 + changes[word])));
  }
  children.reserve(words - 1);
  std::uint32_t root = join(order, weight_before);
  if (sets_one_apart) root = pair_up(root, static_cast<std::uint32_t>(restless - changes.begin()));
  parents[root] = root;
  find_steady_runs(changes);
  find_busy_vertices(changes);
}

void TreeShape::find_steady_runs(std::span<const std::uint32_t> changes) {
  // The last word may be short, so no block that has it is whole.
  const std::uint32_t blocks = (words - 1) / kWordsInABlock;
  for (std::uint32_t begin = 0, end = 0; begin < blocks; begin = ++end) {
    while (end < blocks && std::ranges::max(changes.subspan(std::size_t{end} * kWordsInABlock,
                                                            kWordsInABlock)) == 0)
      ++end;
    if (end - begin >= kLeastBlocksInARun) steady_runs.push_back({begin, end});
  }
}

void TreeShape::find_busy_vertices(std::span<const std::uint32_t> changes) {
  std::set<std::uint32_t, std::greater<>> vertices;  // A parent's number is above its children's.
  for (std::uint32_t word = 0; word < words; ++word) {
    for (std::uint32_t at = word; changes[word] > 0 && vertices.insert(parents[at]).second;) {
      at = parents[at];
    }
    if (vertices.size() > kMostBusyVertices) return;
  }
  using enum BusyChild::Kind;
  for (const std::uint32_t vertex : vertices) {
    std::uint32_t parent = busy.empty() ? kSameParent : vertex - words;
    for (const std::uint32_t child : children[vertex - words]) {
      const BusyChild::Kind kind = child + 1 < words          ? whole_word
                                   : child < words            ? last_word
                                   : vertices.contains(child) ? busy_vertex
                                                              : steady_vertex;
      busy.push_back({kind, child < words ? child : child - words,
                      std::exchange(parent, kSameParent), factor_of(child)});
    }
  }
}

std::uint32_t TreeShape::pair_up(std::uint32_t left, std::uint32_t right) {
  const auto vertex = static_cast<std::uint32_t>(words + children.size());
  children.push_back({left, right});
  return parents[left] = parents[right] = vertex;
}

std::uint32_t TreeShape::join(std::span<const std::uint32_t> order,
                              std::span<const double> weight_before) {
  if (order.size() == 1) return order.front();
  const double middle = (weight_before.front() + weight_before.back()) / 2;
  auto cut = static_cast<std::size_t>(std::ranges::lower_bound(weight_before, middle) -
                                      weight_before.begin());
  if (cut > 0 && middle - weight_before[cut - 1] < weight_before[cut] - middle) --cut;
  cut = std::clamp<std::size_t>(cut, 1, order.size() - 1);
  const std::uint32_t left = join(order.first(cut), weight_before.first(cut + 1));
  return pair_up(left, join(order.subspan(cut), weight_before.subspan(cut)));
}

WordTree::WordTree(const TreeShape& shape, NodeTable::User& nodes, std::span<std::uint8_t> bytes)
    : shape_(shape),
      nodes_(nodes),
      bytes_(bytes),
      words_(shape.words),
      last_mask_(UINT32_MAX >> 8 * (4 * words_ - bytes.size())),
      numbers_(words_ - 1),
      is_changed_(words_ - 1) {
  is_changed_.back() = 1;  // For good, so that marking stops at the root.
}

inline std::uint32_t WordTree::word_in(const std::uint8_t* bytes, std::uint32_t word) const {
  std::uint32_t value = 0;
  std::memcpy(&value, bytes + std::size_t{4} * word, sizeof value);
  return little_endian<std::uint32_t>(value) & (word + 1 == words_ ? last_mask_ : UINT32_MAX);
}

inline void WordTree::set_word(std::uint32_t word, std::uint32_t value) {
  std::uint8_t* const place = bytes_.data() + std::size_t{4} * word;
  const std::uint32_t mask = word + 1 == words_ ? last_mask_ : UINT32_MAX;
  std::uint32_t held = 0;
  std::memcpy(&held, place, sizeof held);
  held = little_endian<std::uint32_t>(held);
  sum_ += sum_change(word, held & mask, value & mask);
  held = little_endian<std::uint32_t>((held & ~mask) | (value & mask));
  std::memcpy(place, &held, sizeof held);
}

inline void WordTree::mark_changed(std::uint32_t word) {
  const std::uint32_t* const parents = shape_.parents.data();
  std::uint8_t* const is_changed = is_changed_.data();
  const std::uint32_t words = words_;
  for (std::uint32_t at = parents[word]; is_changed[at - words] == 0; at = parents[at]) {
    is_changed[at - words] = 1;
  }
}

// `newest` becomes the greatest number in the pair, as opposed to a word.
template <bool kKeeps>
std::uint64_t WordTree::pair_at(std::uint32_t vertex, const std::uint8_t* bytes,
                                std::uint32_t& newest) {
  std::uint64_t pair = 0;
  for (const std::uint32_t child : shape_.children[vertex - words_]) {
    if (child < words_) {
      pair = pair << 32 | word_in(bytes, child);
      continue;
    }
    std::uint32_t number = numbers_[child - words_];
    if (std::exchange(is_changed_[child - words_], 0) != 0) {
      std::uint32_t newest_below = 0;
      const std::uint64_t below = pair_at<kKeeps>(child, bytes, newest_below);
      number = nodes_.number_of(below, newest_below);
      if constexpr (kKeeps) numbers_[child - words_] = number;
    }
    newest = std::max(newest, number);
    pair = pair << 32 | number;
  }
  return pair;
}

WordTree::Folded WordTree::fold(const std::uint8_t* other) {
  constexpr std::size_t kBlockBytes = std::size_t{4} * kWordsInABlock;
  const std::uint8_t* const own = bytes_.data();
  std::uint64_t sum = sum_;
  const auto note_change = [&](std::uint32_t word) __attribute__((always_inline)) {
    sum += sum_change(word, word_in(own, word), word_in(other, word));
    mark_changed(word);
  };
  std::uint32_t block = 0;
  const auto compare_blocks_until = [&](std::uint32_t end) __attribute__((always_inline)) {
    for (; block < end; ++block) {
      for (unsigned bits = differing_words(own + block * kBlockBytes, other + block * kBlockBytes);
           bits != 0; bits &= bits - 1) {
        note_change(block * kWordsInABlock + std::countr_zero(bits));
      }
    }
  };
  for (const auto& [begin, end] : shape_.steady_runs) {
    compare_blocks_until(begin);
    const std::size_t offset = begin * kBlockBytes;
    if (std::memcmp(own + offset, other + offset, (end - begin) * kBlockBytes) == 0) block = end;
  }
  compare_blocks_until(static_cast<std::uint32_t>(bytes_.size() / kBlockBytes));
  for (std::uint32_t word = block * kWordsInABlock; word < words_; ++word) {
    if (word_in(own, word) != word_in(other, word)) note_change(word);
  }
  std::uint32_t newest = 0;
  return {pair_at<false>(2 * words_ - 2, other, newest), scrambled(sum)};
}

std::uint64_t WordTree::hash() const { return scrambled(sum_); }

void WordTree::unfold_pair(std::uint32_t vertex, std::uint64_t pair, std::string* changes) {
  for (const std::uint32_t child : shape_.children[vertex - words_]) {
    pair = std::rotl(pair, 32);
    const auto value = static_cast<std::uint32_t>(pair);
    if (child >= words_) {
      if (std::exchange(numbers_[child - words_], value) != value) {
        unfold_pair(child, nodes_.pair_of(value), changes);
      }
      continue;
    }
    if (changes != nullptr && word_in(bytes_.data(), child) != value) {
      append_varint(child + 1, *changes);
      append_varint(word_in(bytes_.data(), child) ^ value, *changes);
    }
    set_word(child, value);
  }
}

void WordTree::prefetch(std::uint64_t root) const {
  for (const std::uint32_t child : shape_.children.back()) {
    root = std::rotl(root, 32);
    if (child >= words_) nodes_.prefetch(static_cast<std::uint32_t>(root));
  }
}

void WordTree::unfold(std::uint64_t root) {
  if (shape_.busy.empty()) return unfold_pair(2 * words_ - 2, root, nullptr);
  // Copies, which the byte writes cannot alias, stay in registers.
  std::uint32_t* const numbers = numbers_.data();
  std::uint8_t* const bytes = bytes_.data();
  std::uint64_t sum_added = 0;
  std::uint64_t pair = root;
  for (const TreeShape::BusyChild& child : shape_.busy) {
    if (child.parent != TreeShape::kSameParent) pair = nodes_.pair_of(numbers[child.parent]);
    pair = std::rotl(pair, 32);
    const auto value = static_cast<std::uint32_t>(pair);
    using enum TreeShape::BusyChild::Kind;
    if (child.kind == whole_word) {
      std::uint8_t* const place = bytes + std::size_t{4} * child.index;
      std::uint32_t held = 0;
      std::memcpy(&held, place, sizeof held);
      sum_added += (std::uint64_t{value} - little_endian<std::uint32_t>(held)) * child.factor;
      held = little_endian<std::uint32_t>(value);
      std::memcpy(place, &held, sizeof held);
    } else if (child.kind == busy_vertex) {
      numbers[child.index] = value;
    } else if (child.kind == last_word) {
      set_word(child.index, value);
    } else if (std::exchange(numbers[child.index], value) != value) {
      unfold_pair(child.index + words_, nodes_.pair_of(value), nullptr);
    }
  }
  sum_ += sum_added;
}

void WordTree::write_changes(std::uint64_t root, std::string& out) {
  unfold_pair(2 * words_ - 2, root, &out);
  out += '\0';
}

bool WordTree::read_changes(std::string_view& in, std::uint64_t& root) {
  bool is_sound = true;
  for (std::uint64_t position = 0, bits = 0;
       (is_sound = read_varint(in, position)) && position != 0;) {
    is_sound = position <= words_ && read_varint(in, bits);
    if (!is_sound) break;
    const auto word = static_cast<std::uint32_t>(position - 1);
    set_word(word, word_in(bytes_.data(), word) ^ static_cast<std::uint32_t>(bits));
    mark_changed(word);
  }
  std::uint32_t newest = 0;
  root = pair_at<true>(2 * words_ - 2, bytes_.data(), newest);
  return is_sound;
}

}  // namespace lockstep
