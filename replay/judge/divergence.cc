#include "replay/divergence.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_text.h"

namespace lockstep {
namespace {

bool is_reply_part(std::string_view pointer) { return pointer.starts_with("/@"); }

bool masks_values(const FieldMask& mask) {
  const std::vector<std::string>& ignored = mask.ignore.patterns();
  return !mask.only.empty() || !std::all_of(ignored.begin(), ignored.end(), is_reply_part);
}

bool leaves_a_value(const FieldMask& mask, std::string_view values) {
  bool found = false;
  for_each_field(values, [&](std::string_view pointer, std::string_view) {
    found =
        found || (!mask.ignore.covers(pointer) && (mask.only.empty() || mask.only.covers(pointer)));
  });
  return found;
}

std::string status_json(const Reply& reply) {
  return reply.status ? json_string(name_of(*reply.status)) : "";
}

class ReplyComparer {
 public:
  ReplyComparer(const Reply& expected, const Reply& actual, const FieldMask& mask)
      : expected_(expected), actual_(actual), mask_(mask) {}

  Comparison compare(std::string_view previous_values) {
    if (expected_.ok() && actual_.ok()) {
      compare_state(previous_values);
      compare_other_parts();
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
  void add_part(std::string_view pointer, const std::string& expected, const std::string& actual) {
    const auto present = [](const std::string& json) {
      return json.empty() ? std::nullopt : std::optional(json);
    };
    found_.fields.push_back({std::string(pointer), present(expected), present(actual), {}});
  }

  // No mask hides a refusal: from there on the two sides have not played the same commands.
  void add_refusal() {
    const auto code = [](const Reply& reply) { return reply.ok() ? "" : json_string(reply.error); };
    add_part("/@error", code(expected_), code(actual_));
    if (!actual_.message.empty()) found_.notes.push_back("The runtime said: " + actual_.message);
  }

  void compare_part(std::string_view pointer, const std::string& expected,
                    const std::string& actual) {
    if (expected.empty()) return;
    if (expected != actual && mask_.counts(pointer)) add_part(pointer, expected, actual);
    // A part that is asked for by name stands in for the state.
    state_compared_ |=
        std::ranges::count(mask_.only.patterns(), pointer) > 0 && mask_.counts(pointer);
  }

  void compare_other_parts() {
    if (expected_.tick != actual_.tick && !mask_.ignore.covers("/@tick")) {
      add_part("/@tick", cat(expected_.tick), cat(actual_.tick));
    }
    if (expected_.status != actual_.status || !mask_.only.empty()) {
      compare_part("/@status", status_json(expected_), status_json(actual_));
    }
    compare_part("/@events", expected_.events, actual_.events);
    compare_part("/@scene", expected_.scene, actual_.scene);
    compare_part("/@legal", expected_.legal, actual_.legal);
    compare_part("/@reached", expected_.reached, actual_.reached);
    compare_part("/@broken", expected_.broken, actual_.broken);
  }

  void differ_in_hash(std::string note) {
    found_.hash_is_unexplained = true;
    found_.notes.push_back(std::move(note));
  }

  void compare_state(std::string_view previous_values) {
    if (!expected_.has_state()) return;
    const bool uses_hashes = !mask_.by_values && !mask_.ignore.covers("/@hash");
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
      if (uses_hashes && expected_.values == actual_.values && actual_.hash != wanted) {
        differ_in_hash("The runtime's hash is not the hash of its own values.");
      }
    } else if (!mask_.ignore.covers("/@hash")) {
      compare_hashes(*wanted);
    }
  }

  void compare_values(std::string_view previous_values) {
    state_compared_ =
        masks_values(mask_) ? leaves_a_value(mask_, expected_.values) : expected_.values != "{}";
    found_.fields = diff_fields(expected_.values, actual_.values, previous_values);
    std::erase_if(found_.fields,
                  [&](const FieldDifference& field) { return !mask_.counts(field.path); });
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

// The step before the divergence, that step, and enough after it to rule out chance.
constexpr std::size_t kShiftSteps = 10;
constexpr std::size_t kFewestShiftSteps = 4;

Reply state_part(const Reply& reply) {
  Reply state;
  state.values = reply.values;
  state.hash = reply.hash;
  return state;
}

bool same_state(const Reply& expected, const Reply& actual, const FieldMask& mask) {
  const Comparison comparison = compare_replies(expected, actual, mask, {});
  return comparison.state_compared && !comparison.divergence;
}

}  // namespace

absl::StatusOr<FieldMask> FieldMask::parse(const std::vector<std::string>& only,
                                           const std::vector<std::string>& ignore) {
  FieldMask mask;
  LOCKSTEP_ASSIGN(mask.only, PointerSet::parse(only));
  LOCKSTEP_ASSIGN(mask.ignore, PointerSet::parse(ignore));
  return mask;
}

bool FieldMask::counts(std::string_view pointer) const {
  if (is_reply_part(pointer)) {
    // These are named outright: "/*" means every value, not the events too.
    const auto names = [&](const PointerSet& set) {
      return std::count(set.patterns().begin(), set.patterns().end(), pointer) > 0;
    };
    if (names(ignore) || names(only)) return !names(ignore);
  }
  return !ignore.covers(pointer) && (only.empty() || only.covers(pointer) ||
                                     (!is_reply_part(pointer) && only.continues_below(pointer)));
}

std::vector<std::string> FieldMask::left_out() const {
  std::vector<std::string> parts = ignore.patterns();
  for (const std::string& pointer : only.patterns()) parts.push_back("all but " + pointer);
  if (by_values && !ignore.covers("/@hash")) parts.emplace_back("/@hash");
  return parts;
}

Comparison compare_replies(const Reply& expected, const Reply& actual, const FieldMask& mask,
                           std::string_view previous_values) {
  return ReplyComparer(expected, actual, mask).compare(previous_values);
}

void ShiftDetector::add(const Reply& expected, const Reply& actual) {
  if (!wants_more()) return;
  expected_.push_back(state_part(expected));
  actual_.push_back(state_part(actual));
}

bool ShiftDetector::wants_more() const { return expected_.size() < kShiftSteps; }

std::optional<std::string> ShiftDetector::finding(const FieldMask& mask) const {
  const std::size_t count = expected_.size();
  if (count < kFewestShiftSteps || same_state(expected_[1], actual_[1], mask)) return std::nullopt;
  for (const bool is_late : {true, false}) {
    bool fits = true;
    // An early side has left the last common state behind, so one pair fewer can match.
    for (std::size_t later = is_late ? 1 : 2; later < count && fits; ++later) {
      fits = same_state(expected_[later - (is_late ? 1 : 0)], actual_[later - (is_late ? 0 : 1)],
                        mask);
    }
    if (!fits) continue;
    return cat("The two sides match but for a shift of one tick: over the next ", count - 2,
               " steps the actual side is one ", is_late ? "behind" : "ahead",
               ". Check where a tick begins, and when input takes effect.");
  }
  return std::nullopt;
}

}  // namespace lockstep
