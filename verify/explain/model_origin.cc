#include <algorithm>

#include "base/cat.h"
#include "oracle/model/model_replies.h"
#include "verify/explain/side.h"

namespace lockstep::explain {
namespace {

class HiddenComparison {
 public:
  HiddenComparison(const Model& expected, const Model& actual, const FieldMask& mask,
                   const Script& script)
      : models_{&expected, &actual}, mask_(mask) {
    hidden_ = PointerSet::parse(actual.description().hidden).value_or(PointerSet());
    dropped_ = PointerSet::parse(script.volatile_fields).value_or(PointerSet());
  }

  absl::StatusOr<std::vector<FieldDifference>> differences(const ModelState& expected,
                                                           const ModelState& actual) {
    LOCKSTEP_TRY(models_[kExpected]->values(expected, values_[kExpected], true));
    LOCKSTEP_TRY(models_[kActual]->values(actual, values_[kActual], true));
    std::vector<FieldDifference> fields =
        differing_values(values_[kExpected], values_[kActual], {}, {.keys = mask_.keys});
    std::erase_if(fields, [&](const FieldDifference& field) {
      // Two models need not hide the same members.
      const bool is_one_sided =
          (!field.expected || !field.actual) && !pattern_of(field.path).ends_with("/*");
      const bool counts = mask_.counts(field.path) ||
                          (hidden_.covers(field.path) && !mask_.ignore.covers(field.path));
      return is_one_sided || !counts || mask_.tolerates(field) || dropped_.covers(field.path);
    });
    return fields;
  }

  // Whether the actual side's step goes wrong even from the expected side's state. False if that
  // state cannot be given to it.
  absl::StatusOr<bool> errs_by_itself(const ModelState& before, const ModelState& after,
                                      const Command& command) {
    const auto [expected, actual] = models_;
    if (expected->packed_size() != actual->packed_size()) return false;
    std::vector<std::uint8_t> packed(expected->packed_size());
    expected->pack(before, packed.data());
    ModelState given;
    if (!actual->unpack(packed.data(), given)) return false;
    LOCKSTEP_TRY(differences(before, given).status());
    if (values_[kExpected] != values_[kActual]) return false;
    play_command(*actual, given, command);
    LOCKSTEP_ASSIGN(const std::vector<FieldDifference> fields, differences(after, given));
    return std::ranges::any_of(
        fields, [&](const FieldDifference& field) { return !hidden_.covers(field.path); });
  }

 private:
  std::array<const Model*, 2> models_;
  const FieldMask& mask_;
  PointerSet hidden_;
  PointerSet dropped_;
  std::array<std::string, 2> values_;
};

}  // namespace

absl::Status trace_models_back(const Side& expected, const Side& actual, const FieldMask& mask,
                               Origin& origin) {
  const Script& script = actual.script();
  HiddenComparison comparison(*expected.model(), *actual.model(), mask, script);
  ModelState left = expected.model()->reset(script.start.seed);
  ModelState right = actual.model()->reset(script.start.seed);
  ModelState before;
  std::optional<Origin> earliest;  // Of the unbroken run of differences that lasts until now.
  std::vector<FieldDifference> last;
  std::vector<FieldDifference> now;
  Tick tick = 0;
  for (std::size_t position = 0;; ++position) {
    last = std::move(now);
    LOCKSTEP_ASSIGN(now, comparison.differences(left, right));
    if (position == origin.position) break;
    if (now.empty()) earliest.reset();
    if (!now.empty() && !earliest) {
      earliest = {position, tick};
      for (const FieldDifference& field : now) earliest->differences.push_back({field});
    }
    if (position + 1 == origin.position) before = left;
    play_command(*expected.model(), left, script.steps[position]);
    tick += play_command(*actual.model(), right, script.steps[position]);
  }
  LOCKSTEP_ASSIGN(
      const bool is_own_fault,
      earliest ? comparison.errs_by_itself(before, left, script.steps[origin.position - 1]) : true);
  if (!is_own_fault) {
    earliest->findings = std::move(origin.findings);
    earliest->findings.push_back(
        cat("The values agree until tick ", origin.tick, ", but the hidden field ",
            earliest->differences[0].field.path, " differs from ",
            earliest->position == 0 ? "the reset" : cat("tick ", earliest->tick), " on."));
    origin = *std::move(earliest);
    return absl::OkStatus();
  }
  for (const FieldDifference& field : last) origin.harmless.push_back(field.path);
  for (const FieldDifference& field : now) {
    const auto is_it = [&](const Difference& known) { return known.field.path == field.path; };
    if (std::ranges::none_of(origin.differences, is_it) &&
        std::ranges::count(origin.harmless, field.path) == 0) {
      origin.differences.push_back({field});
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep::explain
