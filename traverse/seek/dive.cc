#include "traverse/seek/dive.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::seek {
namespace {

constexpr std::size_t kMostDistances = 2048;
constexpr std::uint32_t kFarDistance = 40;
constexpr std::size_t kMostCompared = 256;
constexpr std::uint32_t kLeastPatience = 24;
constexpr std::size_t kMostPatienceForCells = 400;

// The index with the least cost. Of a long list it compares the newest, or else a sample.
std::size_t cheapest(std::size_t count, Random& random, const auto& cost) {
  const bool samples = count > kMostCompared && random.one_in(2);
  const std::size_t compared = std::min(count, kMostCompared);
  const std::size_t first = samples ? random.below(count) : count - compared;
  const std::size_t stride = samples ? count / compared : 1;
  std::uint64_t noise = random.next();
  std::pair<float, std::size_t> best{INFINITY, 0};
  for (std::size_t turn = 0, index = first; turn < compared; ++turn) {
    noise = noise * 6364136223846793005 + 1442695040888963407;
    best = std::min(best, {cost(index, static_cast<float>(noise >> 40) / (1 << 24)), index});
    index += stride - (index + stride >= count ? count : 0);
  }
  return best.second;
}

// High for a gain that dives seldom get to, and that is there when they do.
float rarity_of(const Place& place) {
  const auto taken = static_cast<float>(place.taken + 1);
  const auto missed = static_cast<float>(place.missed);
  return (missed + 1) / (missed + taken) * taken / (taken + static_cast<float>(place.empty));
}

std::uint32_t pick_rare(const Archive& archive, std::span<const std::uint32_t> places,
                        Random& random) {
  if (places.empty()) return kNone;
  return places[cheapest(places.size(), random, [&](std::size_t at, float noise) {
    return -rarity_of(archive.places[places[at]]) * noise;
  })];
}

// A region with few cells for its tries is a trap, or has been searched through.
std::uint32_t pick_promising(const Archive& archive, std::span<const std::uint32_t> regions,
                             Random& random) {
  return regions[cheapest(regions.size(), random, [&](std::size_t at, float noise) {
    const Region& region = archive.regions[regions[at]];
    return static_cast<float>(region.tries + 50) / static_cast<float>(region.cells.size() + 4) *
           (1 + 2 * noise);
  })];
}

}  // namespace

std::vector<bool> Dive::gains_held(const Archive& archive) const {
  std::vector<bool> held(archive.places.size());
  for (std::uint32_t at = region_; at != kNone; at = archive.regions[at].parent) {
    if (archive.regions[at].gain != kNone) held[archive.regions[at].gain] = true;
  }
  return held;
}

std::uint32_t Dive::distance_of(std::uint32_t place) const {
  const auto found = distances_.find(place);
  return found == distances_.end() ? kNone : found->second;
}

void Dive::plan(const Archive& archive) {
  distances_.erase(distances_.begin(), distances_.end());
  nearest_ = kNone;
  if (archive.gain_places.empty()) return;
  const std::vector<bool> held = gains_held(archive);
  const auto is_reached = [&](std::uint32_t place) {
    return archive.find_cell(archive.regions[region_].key, archive.places[place].key) != kNone;
  };
  if (target_ != kNone && (held[target_] || is_reached(target_))) target_ = kNone;
  std::vector<std::uint32_t> queue;
  for (const std::uint32_t place : target_ == kNone ? std::span(archive.gain_places)
                                                    : std::span<const std::uint32_t>(&target_, 1)) {
    if (queue.size() == kMostDistances / 2) break;
    if (!held[place] && !is_reached(place) && distances_.emplace(place, 0).second)
      queue.push_back(place);
  }
  for (std::size_t next = 0; next < queue.size() && queue.size() < kMostDistances; ++next) {
    const std::uint32_t distance = distances_[queue[next]] + 1;
    // What lies well behind the region's nearest cell will not be picked for being near.
    if (nearest_ != kNone && distance > nearest_ + 8) break;
    for (const std::uint32_t place : archive.places[queue[next]].ways_in) {
      if (!distances_.emplace(place, distance).second) continue;
      queue.push_back(place);
      if (nearest_ == kNone && is_reached(place)) nearest_ = distance;
    }
  }
}

std::uint32_t Dive::pick_cell(const Archive& archive, Random& random) const {
  const std::vector<std::uint32_t>& cells = archive.regions[region_].cells;
  const std::size_t style = random.below(10);
  const bool heads_for_gain = nearest_ != kNone && style < 6;
  return cells[cheapest(cells.size(), random, [&](std::size_t at, float noise) {
    const Cell& cell = archive.cells[cells[at]];
    const auto tries = static_cast<float>(cell.tries);
    if (heads_for_gain) {
      const std::uint32_t distance = std::min(distance_of(cell.place) - nearest_, kFarDistance);
      return static_cast<float>(distance) + std::sqrt(tries) * 2 + 3 * noise;
    }
    if (style % 2 == 0) return tries + 2 * noise;
    const auto regions_here = static_cast<float>(archive.places[cell.place].cells.size());
    return (tries + 1) * std::sqrt(regions_here) * (1 + noise);
  })];
}

void Dive::enter(const Archive& archive, std::uint32_t region) {
  region_ = region;
  idle_ = 0;
  tries_before_ = archive.regions[region].tries;
}

void Dive::note_new_cell(const Archive& archive, std::uint32_t cell) {
  const auto [region, place] = std::pair(archive.cells[cell].region, archive.cells[cell].place);
  if (region == region_) idle_ = 0;
  if (archive.regions[region].score <= archive.regions[region_].score) return;
  if (target_ == kNone || distance_of(place) <= nearest_) enter(archive, region);
}

void Dive::finish_round(Archive& archive, std::uint32_t playouts, Random& random) {
  idle_ += playouts;
  const std::size_t cells = std::min(archive.regions[region_].cells.size(), kMostPatienceForCells);
  if (idle_ <= kLeastPatience + cells + tries_before_ / 4) return;
  if (target_ == kNone) return go_elsewhere(archive, random);
  target_ = kNone;
  idle_ /= 2;
}

void Dive::go_elsewhere(Archive& archive, Random& random) {
  const std::vector<bool> held = gains_held(archive);
  std::vector<std::uint32_t> missed;
  for (const std::uint32_t number : archive.gain_places) {
    Place& place = archive.places[number];
    const bool is_reached = archive.find_cell(archive.regions[region_].key, place.key) != kNone;
    ++(held[number] ? place.taken : is_reached ? place.empty : place.missed);
    if (!held[number] && !is_reached) missed.push_back(number);
  }
  std::vector<std::uint32_t> ancestors;
  for (std::uint32_t at = archive.regions[region_].parent; at != kNone;
       at = archive.regions[at].parent) {
    ancestors.push_back(at);
  }

  const std::size_t way = random.below(20);
  auto score = archive.regions_by_score.rbegin();
  if (way < 8 && !ancestors.empty()) {
    const std::size_t reach = std::size_t{1} << random.below(std::bit_width(ancestors.size()) + 1);
    enter(archive, ancestors[random.below(std::min(reach, ancestors.size()))]);
    if (!random.one_in(4)) target_ = pick_rare(archive, missed, random);
  } else if (way < 11 && !archive.gain_places.empty()) {
    const Place& place = archive.places[pick_rare(archive, archive.gain_places, random)];
    enter(archive, pick_promising(archive, place.gained, random));
    if (random.one_in(2)) target_ = pick_rare(archive, missed, random);
  } else if (way < 13) {
    std::advance(score, random.below(archive.regions_by_score.size()));
    enter(archive, pick_promising(archive, score->second, random));
    if (random.one_in(2)) target_ = pick_rare(archive, missed, random);
  } else {
    while (std::next(score) != archive.regions_by_score.rend() && random.one_in(2)) ++score;
    enter(archive, pick_promising(archive, score->second, random));
  }
}

std::uint32_t pick_outlying_cell(const Archive& archive, Random& random) {
  const Place& place =
      archive.places[cheapest(archive.places.size(), random, [&](std::size_t at, float noise) {
        return static_cast<float>(archive.places[at].tries + 1) * (1 + 2 * noise);
      })];
  const auto rank = [&](std::uint32_t cell) {
    return archive.regions[archive.cells[cell].region].score;
  };
  const std::uint32_t one = random.pick(place.cells);
  const std::uint32_t other = random.pick(place.cells);
  return rank(one) >= rank(other) ? one : other;
}

}  // namespace lockstep::seek
