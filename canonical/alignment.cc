#include "canonical/alignment.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

#include "base/cat.h"
#include "base/text.h"
#include "canonical/children.h"

namespace lockstep {
namespace {

using Elements = std::span<const std::string_view>;
constexpr std::size_t kNoElement = ElementPair::kAbsent;

// Two gaps cost more than the worst pair, so an element that changed in place stays one element.
constexpr std::uint32_t kWorstPairCost = 100;
constexpr std::uint32_t kGapCost = 60;
// How many more elements may be inserted or removed than the lengths demand.
constexpr std::size_t kExtraGaps = 48;
constexpr std::size_t kMaxAlignmentCells = std::size_t{1} << 22;

std::string_view pop_token(std::string_view& pointer) {
  const std::string_view token = pointer.substr(0, pointer.find('/', 1));
  pointer.remove_prefix(token.size());
  return token;
}

bool is_index_token(std::string_view token) {
  return token.size() > 1 && token.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

// What is left of a pattern below `path`; empty if it does not lead there.
std::string_view pattern_below(std::string_view pattern, std::string_view path) {
  while (!path.empty()) {
    const std::string_view wanted = pop_token(pattern);
    if (pop_token(path) != wanted && wanted != "/*") return {};
  }
  return pattern;
}

std::vector<std::string_view> key_pointers(std::string_view path, const ListRules& rules) {
  std::vector<std::string_view> pointers;
  for (const std::string& key : rules.keys) {
    std::string_view rest = pattern_below(key, path);
    if (pop_token(rest) == "/*" && rest.find("/*") == std::string_view::npos) {
      pointers.push_back(rest);
    }
  }
  return pointers;
}

std::string key_text(std::string_view element, std::span<const std::string_view> pointers) {
  std::vector<std::string> parts;
  for (const std::string_view pointer : pointers) {
    parts.emplace_back(field_at(element, pointer).value_or("null"));
  }
  return parts.size() > 1 ? cat("[", join(parts, ","), "]") : join(parts, "");
}

std::vector<ElementPair> pairs_by_position(std::size_t expected, std::size_t actual) {
  std::vector<ElementPair> pairs(std::max(expected, actual));
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    pairs[at] = {at < expected ? at : kNoElement, at < actual ? at : kNoElement};
  }
  return pairs;
}

// The edit distance between two lists, where a pair costs the share of its fields that differ.
class ContentAligner {
 public:
  ContentAligner(Elements expected, Elements actual, std::string_view path, const ListRules& rules)
      : expected_(fields_of(expected, path, rules)), actual_(fields_of(actual, path, rules)) {}

  [[nodiscard]] static std::size_t band_width(std::size_t expected, std::size_t actual) {
    return std::max(expected, actual) - std::min(expected, actual) + 2 * kExtraGaps + 1;
  }

  [[nodiscard]] std::vector<ElementPair> cheapest() const {
    const std::size_t rows = expected_.size();
    const std::size_t columns = actual_.size();
    const std::size_t width = band_width(rows, columns);
    const std::size_t lag = kExtraGaps + rows - std::min(rows, columns);
    // A cell has the cost of the rest of both lists, from that row and column on.
    constexpr std::uint32_t kOutside = UINT32_MAX / 2;
    std::vector<std::uint32_t> cells((rows + 1) * width, kOutside);
    const auto cost = [&](std::size_t row, std::size_t column) {
      const std::size_t place = column + lag - row;  // Wraps to a huge number left of the band.
      return row > rows || column > columns || place >= width ? kOutside
                                                              : cells[row * width + place];
    };
    const auto paired = [&](std::size_t row, std::size_t column) {
      return row < rows && column < columns ? cost(row + 1, column + 1) + pair_cost(row, column)
                                            : kOutside;
    };
    for (std::size_t row = rows + 1; row-- > 0;) {
      for (std::size_t place = width; place-- > 0;) {
        const std::size_t column = place + row - lag;
        if (column > columns) continue;
        const std::uint32_t gap = std::min(cost(row + 1, column), cost(row, column + 1)) + kGapCost;
        cells[row * width + place] =
            row == rows && column == columns ? 0 : std::min(paired(row, column), gap);
      }
    }
    std::vector<ElementPair> pairs;
    for (std::size_t row = 0, column = 0; row < rows || column < columns;) {
      const std::uint32_t best = cost(row, column);
      if (best == paired(row, column)) {
        pairs.push_back({row++, column++});
      } else if (best == cost(row + 1, column) + kGapCost) {
        pairs.push_back({row++, kNoElement});
      } else {
        pairs.push_back({kNoElement, column++});
      }
    }
    return pairs;
  }

  /// How many lines a report on these pairs has.
  [[nodiscard]] std::size_t differences(std::span<const ElementPair> pairs) const {
    std::size_t count = 0;
    for (const auto [left, right] : pairs) {
      count += left == kNoElement || right == kNoElement ? 1 : differing(left, right);
    }
    return count;
  }

 private:
  using Fields = std::vector<std::size_t>;  // The sorted hashes of each name with its value.

  static std::vector<Fields> fields_of(Elements elements, std::string_view path,
                                       const ListRules& rules) {
    const std::string element_path = cat(path, "/0");
    const std::hash<std::string_view> hash;
    std::vector<Fields> all;
    all.reserve(elements.size());
    for (const std::string_view element : elements) {
      Fields& fields = all.emplace_back();
      for_each_field(element, [&](std::string_view pointer, std::string_view value) {
        if (rules.counts && !rules.counts(cat(element_path, pointer))) return;
        fields.push_back(31 * hash(pointer) + hash(value));
      });
      std::ranges::sort(fields);
    }
    return all;
  }

  [[nodiscard]] std::size_t differing(std::size_t left, std::size_t right) const {
    const Fields& first = expected_[left];
    const Fields& second = actual_[right];
    std::size_t shared = 0;
    for (std::size_t a = 0, b = 0; a < first.size() && b < second.size();) {
      const std::size_t one = first[a];
      const std::size_t other = second[b];
      shared += one == other;
      a += one <= other;
      b += other <= one;
    }
    return std::max(first.size(), second.size()) - shared;
  }

  [[nodiscard]] std::uint32_t pair_cost(std::size_t left, std::size_t right) const {
    const std::size_t size = std::max({expected_[left].size(), actual_[right].size(), 1UL});
    return static_cast<std::uint32_t>((kWorstPairCost * differing(left, right) + size - 1) / size);
  }

  std::vector<Fields> expected_;
  std::vector<Fields> actual_;
};

std::vector<ElementPair> pairs_by_content(Elements expected, Elements actual, std::string_view path,
                                          const ListRules& rules) {
  std::vector<ElementPair> plain = pairs_by_position(expected.size(), actual.size());
  const auto head =
      static_cast<std::size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
  Elements left = expected.subspan(head);
  Elements right = actual.subspan(head);
  if (left.empty() || right.empty()) return plain;
  std::size_t tail = 0;
  for (; !left.empty() && !right.empty() && left.back() == right.back(); ++tail) {
    left = left.first(left.size() - 1);
    right = right.first(right.size() - 1);
  }
  const bool is_same_size = left.size() == right.size();
  if (is_same_size && left.size() == 1) return plain;
  std::vector<ElementPair> middle = pairs_by_position(left.size(), right.size());
  if ((left.size() + 1) * ContentAligner::band_width(left.size(), right.size()) <=
      kMaxAlignmentCells) {
    const ContentAligner aligner(left, right, path, rules);
    std::vector<ElementPair> aligned = aligner.cheapest();
    // A list of one length is most often a table, whose positions have a meaning.
    if (!is_same_size || 2 * aligner.differences(aligned) < aligner.differences(middle)) {
      middle = std::move(aligned);
    }
  }
  plain.resize(head);
  const auto placed = [&](std::size_t index) { return index == kNoElement ? index : head + index; };
  for (const ElementPair pair : middle) {
    plain.push_back({placed(pair.expected), placed(pair.actual)});
  }
  for (; tail > 0; --tail) plain.push_back({expected.size() - tail, actual.size() - tail});
  return plain;
}

// Elements that share a key are told apart by their content.
std::vector<ElementPair> pairs_by_key(Elements expected, Elements actual, std::string_view path,
                                      const ListRules& rules) {
  struct Side {
    std::vector<std::string_view> elements;
    std::vector<std::size_t> indexes;
    [[nodiscard]] std::size_t index(std::size_t at) const {
      return at == kNoElement ? at : indexes[at];
    }
  };
  const std::vector<std::string_view> pointers = key_pointers(path, rules);
  std::map<std::string, std::array<Side, 2>> groups;
  for (std::size_t side = 0; const Elements list : {expected, actual}) {
    for (std::size_t at = 0; at < list.size(); ++at) {
      Side& group = groups[key_text(list[at], pointers)][side];
      group.elements.push_back(list[at]);
      group.indexes.push_back(at);
    }
    ++side;
  }
  std::vector<ElementPair> pairs;
  for (const auto& [key, group] : groups) {
    for (const ElementPair pair :
         pairs_by_content(group[0].elements, group[1].elements, path, rules)) {
      pairs.push_back({group[0].index(pair.expected), group[1].index(pair.actual)});
    }
  }
  std::ranges::sort(pairs, {},
                    [](ElementPair pair) { return std::pair(pair.expected, pair.actual); });
  return pairs;
}

}  // namespace

std::vector<std::string_view> elements_of(std::string_view list) {
  std::vector<std::string_view> elements;
  for (Children children(list); children.next();) elements.push_back(children.value());
  return elements;
}

std::vector<ElementPair> pair_elements(Elements expected, Elements actual, std::string_view path,
                                       const ListRules& rules) {
  const bool is_indexed = std::ranges::any_of(rules.indexing, [&](const std::string& pattern) {
    std::string_view rest = pattern_below(pattern, path);
    return is_index_token(pop_token(rest));
  });
  if (is_indexed) return pairs_by_position(expected.size(), actual.size());
  return key_pointers(path, rules).empty() ? pairs_by_content(expected, actual, path, rules)
                                           : pairs_by_key(expected, actual, path, rules);
}

std::string key_of(std::string_view element, std::string_view path, const ListRules& rules) {
  return key_text(element, key_pointers(path, rules));
}

std::optional<std::string> follow_pointer(std::string_view pointer, std::string_view from,
                                          std::string_view to, const ListRules& rules) {
  std::string path;
  while (!pointer.empty()) {
    const std::string_view token = pop_token(pointer);
    const std::optional<std::string_view> source = field_at(from, token);
    if (!source) return std::nullopt;
    std::string followed(token);
    if (from.starts_with('[') && to.starts_with('[')) {
      const auto pairs = pair_elements(elements_of(from), elements_of(to), path, rules);
      const std::size_t index = std::stoul(followed.substr(1));
      followed = cat("/", std::ranges::find(pairs, index, &ElementPair::expected)->actual);
    }
    const std::optional<std::string_view> target = field_at(to, followed);
    if (!target) return std::nullopt;
    path += followed;
    from = *source;
    to = *target;
  }
  return path;
}

std::string pattern_of(std::string_view pointer) {
  std::string pattern;
  while (!pointer.empty()) {
    const std::string_view token = pop_token(pointer);
    pattern += is_index_token(token) ? "/*" : token;
  }
  return pattern;
}

}  // namespace lockstep
