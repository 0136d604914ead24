#include <algorithm>
#include <set>

#include "base/cat.h"
#include "verify/explain/program_comparison.h"

namespace lockstep::explain {
namespace {

constexpr std::size_t kMostHops = 24;
// For one hop: the runs with a changed value, and those of them that change one value alone.
constexpr std::size_t kMostTrials = 64;
constexpr std::size_t kMostSingleTrials = 24;
constexpr std::size_t kMostNewDifferences = 24;

using Differences = std::vector<MemoryDifference>;

std::span<std::uint8_t> as_bytes(std::string& text) {
  return {reinterpret_cast<std::uint8_t*>(text.data()), text.size()};
}

class CauseSearch {
 public:
  CauseSearch(Side& expected, Side& actual, const FieldMask& mask, KeySet keys,
              ProgramComparison& comparison, Origin& origin)
      : expected_(expected),
        actual_(actual),
        mask_(mask),
        keys_(keys),
        comparison_(comparison),
        origin_(origin) {}

  absl::Status run() {
    LOCKSTEP_TRY(expected_.go_to(origin_.position));
    wanted_ = expected_.reply();
    Differences before;
    for (std::size_t hop = 0; origin_.position > 0; ++hop) {
      LOCKSTEP_ASSIGN(before, comparison_.differences_at(origin_.position - 1));
      if (hop == kMostHops) break;
      LOCKSTEP_ASSIGN(const std::optional<MemoryDifference> cause, find_cause(before));
      if (!cause) break;
      LOCKSTEP_TRY(go_back_along(*cause));
      before.clear();
    }
    return add_new_differences(before);
  }

 private:
  // Whether the difference at the origin is less once the actual side has these expected values.
  absl::StatusOr<bool> is_mended_by(std::span<const MemoryDifference> changes) {
    ++trials_;
    LOCKSTEP_TRY(actual_.go_to(origin_.position - 1));
    actual_.spoil();
    target::Run* run = actual_.program()->run();
    absl::Status status = run->debuggee().perform([&]() -> absl::Status {
      for (const MemoryDifference& change : changes) {
        std::string bytes(change.actual.size(), '\0');
        LOCKSTEP_TRY(run->read(change.address(), as_bytes(bytes)));
        bytes = change.actual.with_number(bytes, *change.remedy);
        LOCKSTEP_TRY(run->write(change.address(), as_bytes(bytes)));
      }
      return absl::OkStatus();
    });
    if (status.ok()) status = actual_.step();
    // A program may well crash on values that are not its own.
    if (!status.ok()) return absl::IsCancelled(status) ? absl::StatusOr<bool>(status) : false;
    if (!effect_) {
      const auto left = compare_replies(wanted_, actual_.reply(), mask_, {}, keys_).divergence;
      return !left || left->fields.size() < origin_.differences.size();
    }
    std::string bytes(effect_->actual.size(), '\0');
    run = actual_.program()->run();
    return run->debuggee()
               .perform([&] { return run->read(effect_->address(), as_bytes(bytes)); })
               .ok() &&
           effect_->actual.number(bytes) == effect_->remedy;
  }

  // One of the changes without which the others, of those that are left, do not mend it.
  absl::StatusOr<MemoryDifference> narrow(const Differences& changes) {
    std::size_t too_few = 0;
    std::size_t enough = changes.size();
    while (enough - too_few > 1 && trials_ < kMostTrials) {
      const std::size_t middle = (too_few + enough) / 2;
      LOCKSTEP_ASSIGN(const bool is_mended, is_mended_by(std::span(changes).first(middle)));
      (is_mended ? enough : too_few) = middle;
    }
    return changes[enough - 1];
  }

  absl::StatusOr<std::optional<MemoryDifference>> find_cause(Differences candidates) {
    trials_ = 0;
    std::erase_if(candidates, [](const MemoryDifference& one) { return !one.remedy; });
    if (candidates.empty() || origin_.differences.empty() || (effect_ && !effect_->remedy))
      return std::nullopt;
    const std::string path = origin_.differences[0].field.path;
    std::ranges::stable_sort(candidates, std::greater(), [&](const MemoryDifference& one) {
      return std::ranges::mismatch(path, one.difference.field.path).in1 - path.begin();
    });
    LOCKSTEP_ASSIGN(const bool all_mend_it, is_mended_by(candidates));
    if (all_mend_it) return narrow(candidates);
    // Some may mean another thing on the other side, and do harm here.
    for (std::size_t at = 0;
         candidates.size() > 1 && at < std::min(candidates.size(), kMostSingleTrials); ++at) {
      LOCKSTEP_ASSIGN(const bool is_mended, is_mended_by({&candidates[at], 1}));
      if (is_mended) return candidates[at];
    }
    return std::nullopt;
  }

  // A value is known by its address, which stays while its index in a list changes.
  absl::Status go_back_along(const MemoryDifference& cause) {
    MemoryDifference earliest = cause;
    std::size_t differs = origin_.position - 1;
    std::optional<std::size_t> agrees;
    for (std::size_t stride = 1; agrees ? differs - *agrees > 1 : differs > 0; stride *= 2) {
      const std::size_t tried =
          agrees ? (*agrees + differs) / 2 : differs - std::min(differs, stride);
      LOCKSTEP_ASSIGN(const Differences then, comparison_.differences_at(tried));
      const auto same = std::ranges::find(then, cause.identity(), &MemoryDifference::identity);
      if (same == then.end()) {
        agrees = tried;
      } else {
        earliest = *same;
        differs = tried;
      }
    }
    LOCKSTEP_TRY(actual_.go_to(differs));
    const Tick tick = actual_.state().tick;
    origin_.findings.push_back(
        cat(origin_.differences[0].field.path, " differs on tick ", origin_.tick, " because of ",
            cause.difference.field.path,
            ": given the expected value of that, the runtime agrees. That has differed since ",
            differs == 0 ? "the reset" : cat("tick ", tick), "."));
    origin_.position = differs;
    origin_.tick = tick;
    origin_.differences = {earliest.difference};
    effect_ = std::move(earliest);
    return absl::OkStatus();
  }

  // A value that the profiles do not map may have gone wrong earlier in the same tick.
  absl::Status add_new_differences(const Differences& before) {
    std::set<std::pair<std::uint64_t, std::uint8_t>> old;
    for (const MemoryDifference& one : before) {
      old.insert(one.identity());
      origin_.harmless.push_back(one.difference.field.path);
    }
    if (origin_.position == 0) return absl::OkStatus();
    if (effect_) old.insert(effect_->identity());
    LOCKSTEP_ASSIGN(const Differences now, comparison_.differences_at(origin_.position));
    LOCKSTEP_ASSIGN(const ValuePlaces places, actual_.places());
    for (const Difference& known : origin_.differences) {
      const auto place = places.scalars.find(
          known.field.actual_path.empty() ? known.field.path : known.field.actual_path);
      if (!effect_ && place != places.scalars.end()) old.emplace(place->second.first, 0);
    }
    for (std::size_t added = 0; const MemoryDifference& one : now) {
      if (old.contains(one.identity()) || mask_.ignore.covers(one.difference.field.path)) continue;
      if (added++ < kMostNewDifferences) origin_.differences.push_back(one.difference);
    }
    return absl::OkStatus();
  }

  Side& expected_;
  Side& actual_;
  const FieldMask& mask_;
  KeySet keys_;
  ProgramComparison& comparison_;
  Origin& origin_;
  Reply wanted_;
  std::optional<MemoryDifference> effect_;  // Nothing while the origin is the divergence itself.
  std::size_t trials_ = 0;
};

}  // namespace

absl::Status trace_programs_back(Side& expected, Side& actual, ProgramComparison& comparison,
                                 const FieldMask& mask, KeySet keys, Origin& origin) {
  return CauseSearch(expected, actual, mask, keys, comparison, origin).run();
}

}  // namespace lockstep::explain
