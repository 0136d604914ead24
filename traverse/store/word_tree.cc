#include "traverse/store/word_tree.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/little_endian.h"
#include "traverse/store/record_layout.h"
#include "traverse/store/varint.h"

namespace lockstep {
namespace {

using FourWords [[gnu::vector_size(16)]] = std::uint32_t;
constexpr std::uint32_t kWordsInABlock = 16;

// A bit for each word of the block that differs. Most blocks have none.
unsigned differing_words(const std::uint8_t* one, const std::uint8_t* other) {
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
  const auto changing =
      std::ranges::stable_partition(order, [&](std::uint32_t word) { return changes[word] == 0; });
  const auto steady = static_cast<double>(words - changing.size());
  std::vector<double> weight_before = {0};
  weight_before.reserve(words + 1);
  for (const std::uint32_t word : order) {
    weight_before.push_back(weight_before.back() +
                            (changes[word] == 0 ? 1 / steady : std::log2(1.0 + changes[word])));
  }
  children.reserve(words - 1);
  const std::uint32_t root = join(order, weight_before);
  parents[root] = root;
}

std::uint32_t TreeShape::join(std::span<const std::uint32_t> order,
                              std::span<const double> weight_before) {
  if (order.size() == 1) return order.front();
  const double middle = (weight_before.front() + weight_before.back()) / 2;
  auto cut = static_cast<std::size_t>(std::ranges::lower_bound(weight_before, middle) -
                                      weight_before.begin());
  if (cut > 0 && middle - weight_before[cut - 1] < weight_before[cut] - middle) --cut;
  cut = std::clamp<std::size_t>(cut, 1, order.size() - 1);
  const std::array halves = {join(order.first(cut), weight_before.first(cut + 1)),
                             join(order.subspan(cut), weight_before.subspan(cut))};
  const auto vertex = static_cast<std::uint32_t>(words + children.size());
  children.push_back(halves);
  return parents[halves[0]] = parents[halves[1]] = vertex;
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
  value = little_endian<std::uint32_t>(value);
  const std::size_t offset = std::size_t{4} * word;
  if (word + 1 == words_) {
    std::memcpy(&bytes_[offset], &value, bytes_.size() - offset);
  } else {
    std::memcpy(&bytes_[offset], &value, sizeof value);
  }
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

std::uint64_t WordTree::fold(const std::uint8_t* other) {
  const std::uint8_t* const own = bytes_.data();
  const auto whole_words = static_cast<std::uint32_t>(bytes_.size() / 4);
  std::uint32_t word = 0;
  for (; word + kWordsInABlock <= whole_words; word += kWordsInABlock) {
    const std::size_t offset = std::size_t{4} * word;
    for (unsigned bits = differing_words(own + offset, other + offset); bits != 0;
         bits &= bits - 1) {
      mark_changed(word + std::countr_zero(bits));
    }
  }
  for (; word < words_; ++word) {
    if (word_in(own, word) != word_in(other, word)) mark_changed(word);
  }
  std::uint32_t newest = 0;
  return pair_at<false>(2 * words_ - 2, other, newest);
}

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

void WordTree::unfold(std::uint64_t root) { unfold_pair(2 * words_ - 2, root, nullptr); }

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
