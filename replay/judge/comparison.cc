#include "replay/judge/comparison.h"

#include <algorithm>
#include <array>

#include "base/cat.h"
#include "base/json_text.h"
#include "replay/judge/element_mask.h"

namespace lockstep {
namespace {

bool masks_values(const FieldMask& mask) {
  const std::vector<std::string>& ignored = mask.ignore.patterns();
  return !mask.only.empty() || !std::all_of(ignored.begin(), ignored.end(), is_reply_part);
}

bool leaves_a_value(const FieldMask& mask, std::string_view values) {
  bool found = false;
  const std::optional<std::string> kept = without_ignored_elements(values, mask);
  for_each_field(kept ? *kept : values, [&](std::string_view pointer, std::string_view) {
    found =
        found || (!mask.ignore.covers(pointer) && (mask.only.empty() || mask.only.covers(pointer)));
  });
  return found;
}

std::optional<std::string> if_given(std::string_view json) {
  return json.empty() ? std::nullopt : std::optional<std::string>(json);
}

class ReplyComparer {
 public:
  ReplyComparer(const Reply& expected, const Reply& actual, const FieldMask& mask)
      : expected_(expected), actual_(actual), mask_(mask) {}

  Comparison compare(std::string_view previous_values, KeySet expected_of_both) {
    if (expected_.ok() && actual_.ok()) {
      compare_state(previous_values);
      compare_other_parts(expected_of_both);
    } else if (expected_.error != actual_.error) {
      add_refusal();
    }
    if (found_.fields.empty() && !found_.hash_is_unexplained)
      return {std::nullopt, state_compared_};
    found_.tick = actual_.tick;
    found_.expected_hash = expected_.hash;
    found_.actual_hash = actual_.hash;
    return {std::move(found_), state_compared_};
  }

 private:
  void add_part(std::string_view pointer, std::string_view expected, std::string_view actual) {
    found_.fields.push_back({std::string(pointer), if_given(expected), if_given(actual), {}});
  }

  // No mask hides a refusal: from there on the two sides have not played the same commands.
  void add_refusal() {
    const auto code = [](const Reply& reply) { return reply.ok() ? "" : json_string(reply.error); };
    add_part("/@error", code(expected_), code(actual_));
    if (!actual_.message.empty()) found_.notes.push_back("The runtime said: " + actual_.message);
  }

  void compare_key(const OptionalKey& key, bool absence_counts) {
    const std::string_view expected = json_of(expected_, key.bit);
    const std::string_view actual = json_of(actual_, key.bit);
    if ((expected.empty() || actual.empty()) && !absence_counts) return;
    if ((expected.empty() && actual.empty()) || !mask_.counts(key.pointer)) return;
    if ((expected.empty() ? key.empty : expected) != (actual.empty() ? key.empty : actual)) {
      add_part(key.pointer, expected, actual);
    }
    // A key that is asked for by name stands in for the state.
    state_compared_ |= std::ranges::count(mask_.only.patterns(), key.pointer) > 0;
  }

  void compare_other_parts(KeySet expected_of_both) {
    if (expected_.tick != actual_.tick && mask_.counts("/@tick")) {
      add_part("/@tick", cat(expected_.tick), cat(actual_.tick));
    }
    for (const OptionalKey& key : kOptionalKeys) {
      compare_key(key, (expected_of_both & key.bit) != 0);
    }
  }

  void differ_in_hash(std::string note) {
    found_.hash_is_unexplained = true;
    found_.notes.push_back(std::move(note));
  }

  void check_own_hash(const Digest& of_values) {
    if (actual_.hash.value_or(of_values) == of_values) return;
    differ_in_hash("The runtime's hash is not the hash of its own values.");
  }

  void compare_state(std::string_view previous_values) {
    if (!expected_.has_state()) return;
    const bool uses_hashes = !mask_.by_values && mask_.counts("/@hash");
    std::optional<Digest> wanted = expected_.hash;
    if (!expected_.values.empty()) {
      wanted = sha256(expected_.values);
      if (uses_hashes && expected_.hash.value_or(*wanted) != *wanted) {
        differ_in_hash(cat("The recorded hash is not the hash of the recorded values, which is ",
                           wanted->hex(),
                           ". The trace was edited, or its oracle hashes another "
                           "form; --by-values ignores hashes."));
      }
    }
    if (!expected_.values.empty() && !actual_.values.empty()) {
      compare_values(previous_values);
      if (uses_hashes && expected_.values == actual_.values) check_own_hash(*wanted);
    } else if (mask_.counts("/@hash")) {
      compare_hashes(*wanted);
      // A runtime that only echoes a hash has not shown that its state is the right one.
      if (uses_hashes && !found_.hash_is_unexplained && !actual_.values.empty()) {
        check_own_hash(sha256(actual_.values));
      }
    }
  }

  void compare_values(std::string_view previous_values) {
    state_compared_ =
        masks_values(mask_) ? leaves_a_value(mask_, expected_.values) : expected_.values != "{}";
    found_.fields = differing_values(expected_.values, actual_.values, previous_values, mask_);
  }

  void compare_hashes(const Digest& wanted) {
    static const Digest kOfNoValues = sha256("{}");
    state_compared_ = wanted != kOfNoValues;
    if (actual_.hash == wanted) return;
    const std::string_view side = expected_.values.empty() ? "expected" : "actual";
    differ_in_hash(!actual_.hash ? "The runtime gave no state."
                                 : cat("The ", side, " side has no values, so no field can be ",
                                       masks_values(mask_) ? "named or left out." : "named."));
  }

  const Reply& expected_;
  const Reply& actual_;
  const FieldMask& mask_;
  Divergence found_;

  bool state_compared_ = false;
};

}  // namespace

ListRules list_rules(const FieldMask& mask) {
  ListRules rules{.keys = mask.keys, .indexing = mask.only.patterns()};
  const auto add = [&](const PointerSet& set) {
    rules.indexing.insert(rules.indexing.end(), set.patterns().begin(), set.patterns().end());
  };
  add(mask.ignore);
  for (const FieldMask::Tolerance& tolerance : mask.tolerances) add(tolerance.fields);
  if (!mask.empty()) rules.counts = [&mask](std::string_view path) { return mask.counts(path); };
  return rules;
}

std::vector<FieldDifference> differing_values(std::string_view expected, std::string_view actual,
                                              std::string_view previous, const FieldMask& mask) {
  std::array<std::optional<std::string>, 3> kept;
  for (std::size_t at = 0; std::string_view * values : {&expected, &actual, &previous}) {
    kept[at] = without_ignored_elements(*values, mask);
    if (kept[at]) *values = *kept[at];
    ++at;
  }
  const auto counted_of = [&](std::vector<FieldDifference> fields) {
    std::erase_if(fields, [&](const FieldDifference& field) {
      return !mask.counts(field.path) || mask.tolerates(field);
    });
    return fields;
  };
  std::vector<FieldDifference> plain = counted_of(diff_fields(expected, actual, previous));
  if (plain.empty() || mask.by_position || expected.find('[') == std::string_view::npos) {
    return plain;
  }
  std::vector<FieldDifference> aligned =
      counted_of(diff_aligned(expected, actual, previous, list_rules(mask)));
  // Only a declared key may change the verdict. Content decides just how it is told.
  const bool is_better = !mask.keys.empty() || (!aligned.empty() && aligned.size() <= plain.size());
  return is_better ? aligned : plain;
}

Comparison compare_replies(const Reply& expected, const Reply& actual, const FieldMask& mask,
                           std::string_view previous_values, KeySet expected_of_both) {
  return ReplyComparer(expected, actual, mask).compare(previous_values, expected_of_both);
}

Comparison compare_replies(const Reply& expected, const Reply& actual, const FieldMask& mask,
                           std::string_view previous_values) {
  return compare_replies(expected, actual, mask, previous_values,
                         keys_answered_for(expected, false));
}

std::optional<Divergence> difference_of_repeat(const Reply& first, const Reply& second,
                                               KeySet expected_of_both) {
  if (first == second) return std::nullopt;
  std::optional<Divergence> found =
      compare_replies(first, second, {.by_values = true, .by_position = true}, {}, expected_of_both)
          .divergence;
  if (!found && first.ok() && first.has_state() != second.has_state()) {
    found = {.tick = second.tick,
             .expected_hash = first.hash,
             .actual_hash = second.hash,
             .hash_is_unexplained = true};
  }
  if (found) found->fields = fields_and_hash(*found);
  return found;
}

std::vector<FieldDifference> fields_and_hash(const Divergence& divergence) {
  const auto quoted = [](const std::optional<Digest>& hash) {
    return hash ? std::optional(json_string(hash->hex())) : std::nullopt;
  };
  std::vector<FieldDifference> fields = divergence.fields;
  if (divergence.hash_is_unexplained) {
    fields.push_back(
        {"/@hash", quoted(divergence.expected_hash), quoted(divergence.actual_hash), {}});
  }
  return fields;
}

}  // namespace lockstep
