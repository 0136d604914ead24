#pragma once

#include <optional>
#include <string_view>

#include "canonical/alignment.h"
#include "replay/divergence.h"
#include "replay/judge/reply_keys.h"

namespace lockstep {

/// The one comparison of two replies, which is the same in both directions. An optional key is
/// compared if both replies give it. If only one does, its absence from the other counts as its
/// empty value when the key is in `expected_of_both`, and it is passed over otherwise.
[[nodiscard]] Comparison compare_replies(const Reply& expected, const Reply& actual,
                                         const FieldMask& mask, std::string_view previous_values,
                                         KeySet expected_of_both);

/// The rules refer to the mask, which must outlive them.
[[nodiscard]] ListRules list_rules(const FieldMask& mask);

/// The part of that comparison that looks at values: lists are aligned, and the mask applies.
[[nodiscard]] std::vector<FieldDifference> differing_values(std::string_view expected,
                                                            std::string_view actual,
                                                            std::string_view previous,
                                                            const FieldMask& mask);

/// Between two answers of one runtime, which owes the same keys each time. A bare difference of
/// hashes is the field "/@hash".
[[nodiscard]] std::optional<Divergence> difference_of_repeat(const Reply& first,
                                                             const Reply& second,
                                                             KeySet expected_of_both = key::kAll);

/// The divergence's fields, and "/@hash" if the hashes differ in a way that those do not explain.
[[nodiscard]] std::vector<FieldDifference> fields_and_hash(const Divergence& divergence);

}  // namespace lockstep
