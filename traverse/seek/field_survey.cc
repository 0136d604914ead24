#include "traverse/seek/field_survey.h"

#include <algorithm>
#include <bit>

#include "absl/strings/ascii.h"
#include "canonical/alignment.h"
#include "canonical/diff.h"

namespace lockstep::seek {
namespace {

constexpr std::size_t kMostNumbersSurveyed = 8192;
constexpr std::size_t kMostCellGauges = 4;
constexpr std::size_t kMostProgressGauges = 16;
// What changes more often than once in so many moves is a clock.
constexpr std::uint64_t kMovesPerProgress = 5;

// What jumps by more is a random number or a position.
constexpr std::uint64_t kLargestStepOfProgress = 10'000;
// Among the many numbers of a list, some have by chance not changed back yet, so only counts pass.
constexpr std::uint64_t kLargestStepInAList = 1;
constexpr std::uint64_t kLeastMoveInOpenSpace = 1024;

// Each set is tried before the next, since a game that has both keeps the coarser in the first.
constexpr std::string_view kCoordinateNames[] = {" i j row col column ", " x y "};
// Spending these is no progress, though they only fall.
constexpr std::string_view kSupplyNames[] = {"health", "hp",   "hit_points", "life", "lives",
                                             "ammo",   "armo", "energy",     "fuel", "time"};

bool is_a_supply(const std::string& pointer) {
  const std::string name = absl::AsciiStrToLower(pointer);
  return std::ranges::any_of(kSupplyNames,
                             [&](std::string_view word) { return name.find(word) != name.npos; });
}

}  // namespace

void FieldSurvey::begin(std::string_view entry_values, const PointerSet& unkeyed) {
  for_each_field(entry_values, [&](std::string_view pointer, std::string_view json) {
    if (numbers_.size() < kMostNumbersSurveyed && number_in(json) && !unkeyed.covers(pointer)) {
      numbers_.emplace(pointer, Behaviour());
    }
  });
}

void FieldSurvey::for_each_change(std::string_view before, std::string_view after,
                                  const auto& take) {
  if (numbers_.empty()) return;
  for (const FieldDifference& change : diff_fields(before, after)) {
    const auto found = numbers_.find(change.path);
    const std::optional<std::int64_t> from = number_in(change.expected.value_or(""));
    const std::optional<std::int64_t> to = number_in(change.actual.value_or(""));
    if (found != numbers_.end() && from && to) take(found->second, *from, *to);
  }
}

void FieldSurvey::add_move(std::string_view before, std::string_view after) {
  ++moves_;
  for_each_change(before, after, [](Behaviour& number, std::int64_t from, std::int64_t to) {
    const std::uint64_t change = static_cast<std::uint64_t>(std::max(from, to)) -
                                 static_cast<std::uint64_t>(std::min(from, to));
    ++(to > from ? number.rises : number.falls);
    number.distance += std::min<std::uint64_t>(change, UINT32_MAX);
    number.least_change =
        std::clamp<std::uint64_t>(std::min(number.least_change, change), 1, UINT32_MAX);
  });
}

void FieldSurvey::add_twins(std::string_view one, std::string_view other) {
  for_each_change(one, other,
                  [](Behaviour& number, std::int64_t, std::int64_t) { ++number.answers; });
}

// Those of the object that answers most, which is the player. Of equals it takes the shallowest.
std::vector<std::string> FieldSurvey::coordinates() const {
  for (const std::string_view names : kCoordinateNames) {
    std::map<std::string, std::pair<std::uint64_t, std::vector<std::string>>> objects;
    for (const auto& [pointer, number] : numbers_) {
      const std::size_t last = pointer.find_last_of("/_");
      if (names.find(" " + absl::AsciiStrToLower(pointer.substr(last + 1)) + " ") == names.npos)
        continue;
      auto& [answers, pointers] = objects[pointer.substr(0, last)];
      answers += number.answers;
      pointers.push_back(pointer);
    }
    const auto best = std::ranges::max_element(objects, {}, [](const auto& object) {
      return std::pair(object.second.first, -std::ranges::count(object.first, '/'));
    });
    if (best != objects.end() && best->second.first > 0) return best->second.second;
  }
  return {};
}

std::vector<Gauge> FieldSurvey::cell_gauges() const {
  std::vector<std::string> chosen = coordinates();
  const bool are_coordinates = !chosen.empty();
  if (!are_coordinates) {
    for (const auto& [pointer, number] : numbers_) {
      if (number.answers > 0 && number.rises > 0 && number.falls > 0) chosen.push_back(pointer);
    }
    std::ranges::stable_sort(chosen, std::greater(),
                             [this](const std::string& one) { return numbers_.at(one).answers; });
    chosen.resize(std::min(chosen.size(), kMostCellGauges));
    std::ranges::sort(chosen);
  }
  std::vector<Gauge> gauges;
  std::uint64_t widest = 1;
  for (const std::string& pointer : chosen) {
    const Behaviour& number = numbers_.at(pointer);
    const std::uint64_t usual =
        number.distance / std::max<std::uint64_t>(number.rises + number.falls, 1);
    // On a grid every square counts. In open space, a place is about what one move crosses.
    const std::uint64_t step = usual >= kLeastMoveInOpenSpace
                                   ? std::bit_ceil(usual)
                                   : std::bit_floor(std::max<std::uint64_t>(usual / 2, 1));
    gauges.emplace_back(Gauge::Role::cell, pointer, step);
    widest = std::max(widest, step);
  }
  // Early samples may all have moved along one axis.
  for (Gauge& gauge : gauges) {
    if (are_coordinates && widest >= kLeastMoveInOpenSpace) gauge.step = widest;
  }
  return gauges;
}

std::vector<Gauge> FieldSurvey::progress_gauges() const {
  std::vector<Gauge> gauges;
  for (const auto& [pointer, number] : numbers_) {
    const bool falls = number.falls > 0;
    const bool is_in_list = pattern_of(pointer) != pointer;
    if (falls == (number.rises > 0) || (number.rises + number.falls) * kMovesPerProgress > moves_ ||
        number.least_change > (is_in_list ? kLargestStepInAList : kLargestStepOfProgress) ||
        (falls && is_a_supply(pointer))) {
      continue;
    }
    gauges.emplace_back(falls ? Gauge::Role::fewer : Gauge::Role::more, pointer,
                        number.least_change);
  }
  // What lies deep in a list is more likely to be one of many that have just not changed back yet.
  std::ranges::stable_sort(gauges, {},
                           [](const Gauge& one) { return std::ranges::count(one.pointer, '/'); });
  gauges.resize(std::min(gauges.size(), kMostProgressGauges));
  return gauges;
}

}  // namespace lockstep::seek
