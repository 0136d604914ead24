#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "canonical/diff.h"

// Pairs the elements of two lists, so that one more element does not shift all those after it.
// All JSON here is in canonical form.
namespace lockstep {

/// The last token of the field that says that a list with a key is in another order.
inline constexpr std::string_view kOrderToken = "/@order";

struct ListRules {
  /// Pointers such as /objects/*/id. A list that has none is aligned by its content.
  std::vector<std::string> keys;
  /// A list into which one of these pointers leads by an index is paired by position.
  std::vector<std::string> indexing;
  /// Whether a field makes two elements differ. If this is empty, every field does.
  std::function<bool(std::string_view pointer)> counts;
};

/// The indexes of one element in the two lists.
struct ElementPair {
  static constexpr std::size_t kAbsent = static_cast<std::size_t>(-1);

  std::size_t expected = kAbsent;
  std::size_t actual = kAbsent;
};

[[nodiscard]] std::vector<std::string_view> elements_of(std::string_view list);

/// Every element of the lists at `path`, once. Without a key the pairs are in the order of both
/// lists, and go by position unless another pairing leaves clearly fewer differences.
[[nodiscard]] std::vector<ElementPair> pair_elements(std::span<const std::string_view> expected,
                                                     std::span<const std::string_view> actual,
                                                     std::string_view path, const ListRules& rules);

/// What the keys of the list at `path` give for one element, as JSON; empty if it has no key.
[[nodiscard]] std::string key_of(std::string_view element, std::string_view path,
                                 const ListRules& rules);

/// diff_fields on paired elements. A path has the expected side's indexes, but the actual side's
/// for an element that only it has.
[[nodiscard]] std::vector<FieldDifference> diff_aligned(std::string_view expected,
                                                        std::string_view actual,
                                                        std::string_view previous,
                                                        const ListRules& rules);

/// Where the value at `pointer` in `from` stands in `to`; nothing if it is not there.
[[nodiscard]] std::optional<std::string> follow_pointer(std::string_view pointer,
                                                        std::string_view from, std::string_view to,
                                                        const ListRules& rules);

/// The pointer with `*` for each token that is a number.
[[nodiscard]] std::string pattern_of(std::string_view pointer);

}  // namespace lockstep
