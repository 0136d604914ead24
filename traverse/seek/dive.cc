#include "traverse/seek/dive.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::seek {
namespace {

constexpr std::size_t kMostDistances = 2048;
constexpr std::uint32_t kFarDistance = 40;
constexpr std::size_t kMostCompared = 256;
constexpr std::uint32_t kLeastPatience = 48;
constexpr std::size_t kMostPatienceForCells = 400;
// A region that has been tried less is entered even where it is known.
constexpr std::uint32_t kTriesOfAFreshRegion = 200;
constexpr float kCostOfALostGain = 3;
// The best scores are often those of dead ends, so a few more are looked at.
constexpr int kScoresCompared = 8;
constexpr float kHandicapOfAScore = 1.5F;

constexpr std::size_t kMostPlacesAhead = 24;
constexpr std::size_t kMostNodesBorrowed = 64;
constexpr std::size_t kMostNodesAfterAGain = 16;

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
  const auto without = static_cast<float>(place.dives_without + 1);
  const auto taken = static_cast<float>(place.taken);
  return without / (without + static_cast<float>(place.dives_with)) * taken /
         (taken + static_cast<float>(place.empty));
}

std::uint32_t pick_rare(const Archive& archive, std::span<const std::uint32_t> places,
                        Random& random) {
  if (places.empty()) return kNone;
  return places[cheapest(places.size(), random, [&](std::size_t at, float noise) {
    return -rarity_of(archive.places[places[at]]) * noise;
  })];
}

// A region with few cells for its tries is a trap, or has been searched through.
float cost_of(const Archive& archive, std::uint32_t number) {
  const Region& region = archive.regions[number];
  return static_cast<float>(region.tries + 50) / static_cast<float>(region.cells.size() + 4) *
         (1 + kCostOfALostGain * static_cast<float>(archive.lost_in(number).size()));
}

std::uint32_t pick_promising(const Archive& archive, std::span<const std::uint32_t> regions,
                             Random& random) {
  return regions[cheapest(regions.size(), random, [&](std::size_t at, float noise) {
    return cost_of(archive, regions[at]) * (1 + 2 * noise);
  })];
}

std::uint32_t pick_advanced(const Archive& archive, Random& random) {
  std::pair<float, std::uint32_t> best{INFINITY, 0};
  float handicap = 1;
  auto score = archive.regions_by_score.rbegin();
  for (int left = kScoresCompared; left > 0 && score != archive.regions_by_score.rend(); --left) {
    const std::uint32_t region = pick_promising(archive, (score++)->second, random);
    const float noise = 1 + static_cast<float>(random.below(32)) / 16;
    best = std::min(best, {cost_of(archive, region) * handicap * noise, region});
    handicap *= kHandicapOfAScore;
  }
  return best.second;
}

std::uint32_t any_node_of(const Cell& cell, Random& random) {
  std::size_t slot = random.below(kNodesInACell);
  while (cell.nodes[slot] == kNone) slot = (slot + 1) % kNodesInACell;
  return cell.nodes[slot];
}

}  // namespace

const Dive::Bearing& Dive::bearing_at(std::uint32_t place) const {
  static constexpr Bearing kUnknown;
  return place < bearings_.size() ? bearings_[place] : kUnknown;
}

// The target, or else the missing gains that cut off the fewest others, or else any gain at all.
std::vector<std::uint32_t> Dive::choose_goals(const Archive& archive) {
  const GainSet& held = archive.regions[region_].held;
  const auto is_open = [&](std::uint32_t place) {
    return !held.has(archive.places[place].gain) && bearings_[place].cell == kNone;
  };
  const GainSet missing = archive.missing_in(region_);
  const auto loss_at = [&](std::uint32_t place) {
    return (missing - archive.places[place].leads_to).size();
  };
  loss_allowed_ = kNone;
  if (target_ != kNone && is_open(target_)) return {target_};
  target_ = kNone;
  std::vector<std::uint32_t> goals;
  (missing - archive.lost_in(region_)).for_each([&](std::uint32_t gain) {
    const std::uint32_t place = archive.gain_places[gain];
    const std::uint32_t loss = is_careful_ ? loss_at(place) : kNone;
    if (!is_open(place) || loss > loss_allowed_) return;
    if (loss < loss_allowed_) goals.clear();
    loss_allowed_ = loss;
    goals.push_back(place);
  });
  if (!goals.empty()) return goals;
  for (const std::uint32_t place : archive.gain_places) {
    if (goals.size() < kMostDistances / 2 && is_open(place)) goals.push_back(place);
  }
  return goals;
}

void Dive::plan(const Archive& archive) {
  for (const std::uint32_t place : touched_) bearings_[place] = {};
  touched_.clear();
  nearest_ = kNone;
  loss_allowed_ = kNone;
  if (archive.gain_places.empty()) return;
  bearings_.resize(archive.places.size());
  const std::vector<std::uint32_t>& cells = archive.regions[region_].cells;
  for (const std::uint32_t cell : std::span(cells).last(std::min(cells.size(), kMostDistances))) {
    touched_.push_back(archive.cells[cell].place);
    bearings_[touched_.back()].cell = cell;
  }
  std::vector<std::uint32_t> queue = choose_goals(archive);
  for (const std::uint32_t place : queue) bearings_[place].distance = 0;
  for (std::size_t next = 0; next < queue.size() && queue.size() < kMostDistances; ++next) {
    const std::uint32_t distance = bearings_[queue[next]].distance + 1;
    // What lies well behind the region's nearest cell will not be picked for being near.
    if (nearest_ != kNone && distance > nearest_ + 8) break;
    for (const std::uint32_t place : archive.places[queue[next]].ways_in) {
      Bearing& bearing = bearings_[place];
      if (bearing.distance != kNone) continue;
      bearing = {bearing.cell, distance, queue[next]};
      queue.push_back(place);
      if (nearest_ == kNone && bearing.cell != kNone) nearest_ = distance;
    }
  }
  touched_.insert(touched_.end(), queue.begin(), queue.end());
}

std::uint32_t Dive::pick_cell(const Archive& archive, bool heads_for_gain, Random& random) const {
  const std::vector<std::uint32_t>& cells = archive.regions[region_].cells;
  const bool prefers_rare_places = random.one_in(2);
  return cells[cheapest(cells.size(), random, [&](std::size_t at, float noise) {
    const Cell& cell = archive.cells[cells[at]];
    const auto tries = static_cast<float>(cell.tries);
    if (heads_for_gain) {
      const std::uint32_t distance =
          std::min(bearing_at(cell.place).distance - nearest_, kFarDistance);
      return static_cast<float>(distance) + std::sqrt(tries) * 2 + 3 * noise;
    }
    if (!prefers_rare_places) return tries + 2 * noise;
    const auto regions_here = static_cast<float>(archive.places[cell.place].cells.size());
    return (tries + 1) * std::sqrt(regions_here) * (1 + noise);
  })];
}

// The ancestors of a node, last first, back to one in a place that the region has too. That one
// lies at least `least` nodes before the last such. Empty if it is too far.
std::vector<std::uint32_t> Dive::way_from_region(const Archive& archive, std::uint32_t node,
                                                 std::size_t least) const {
  std::vector<std::uint32_t> way;
  bool is_inside = false;
  for (; node != kNone && way.size() < kMostNodesBorrowed; node = archive.nodes[node].parent) {
    way.push_back(node);
    const bool is_shared = bearing_at(archive.nodes[node].place).cell != kNone;
    is_inside = is_inside || is_shared;
    if (is_inside && least > 0) {
      --least;
    } else if (is_shared && way.size() > 1) {
      return way;
    }
  }
  return {};
}

// Such a way to the gain before the one at `node`, and a little beyond: out of the pit again.
std::vector<std::uint32_t> Dive::way_through_gain(const Archive& archive, std::uint32_t node,
                                                  std::size_t least) const {
  std::vector<std::uint32_t> after;
  do {
    after.push_back(node);
    node = archive.nodes[node].parent;
  } while (!archive.nodes[node].is_gain);
  std::vector<std::uint32_t> way = way_from_region(archive, node, least);
  const auto kept = std::span(after).last(std::min(after.size(), kMostNodesAfterAGain));
  if (!way.empty()) way.insert(way.begin(), kept.begin(), kept.end());
  return way;
}

// A way on which another region got from near this cell to some place nearer to a goal.
Outset Dive::borrow_way(const Archive& archive, std::uint32_t cell, Random& random) const {
  std::uint32_t number = archive.cells[cell].place;
  for (std::size_t left = 1 + random.below(kMostPlacesAhead);
       bearings_[number].next != kNone && (left > 0 || bearings_[number].cell != kNone);
       left -= left > 0 ? 1 : 0) {
    number = bearings_[number].next;
  }
  if (bearings_[number].cell != kNone) return {cell};
  const Place& place = archive.places[number];
  // What a way needs may have been prepared well before, like the holes that lead to a pit.
  const std::size_t least = random.below(std::size_t{1} << random.below(5));
  std::vector<std::uint32_t> way;
  if (!place.ways_on.empty() && random.one_in(2)) {
    way = way_through_gain(archive, random.pick(place.ways_on), least);
  }
  const auto steps_of = [&](const std::vector<std::uint32_t>& nodes) {
    return archive.nodes[nodes.front()].steps - archive.nodes[nodes.back()].steps;
  };
  for (int rivals = way.empty() ? 3 : 0; rivals > 0; --rivals) {
    const std::uint32_t node = any_node_of(archive.cells[random.pick(place.cells)], random);
    std::vector<std::uint32_t> rival = way_from_region(archive, node, least);
    if (!rival.empty() && (way.empty() || steps_of(rival) < steps_of(way))) way = std::move(rival);
  }
  if (way.empty()) return {cell};
  return {bearings_[archive.nodes[way.back()].place].cell, {way.rbegin() + 1, way.rend()}};
}

Outset Dive::pick_outset(const Archive& archive, bool may_borrow, Random& random) const {
  const bool heads_for_gain = nearest_ != kNone && random.below(10) < 7;
  const std::uint32_t cell = pick_cell(archive, heads_for_gain, random);
  if (heads_for_gain && may_borrow && random.below(10) < 6)
    return borrow_way(archive, cell, random);
  return {cell};
}

void Dive::enter(const Archive& archive, std::uint32_t region) {
  region_ = region;
  idle_ = 0;
  tries_before_ = archive.regions[region].tries;
}

void Dive::note_cell(const Archive& archive, std::uint32_t cell, bool is_new) {
  const auto [region, place] = std::pair(archive.cells[cell].region, archive.cells[cell].place);
  if (region == region_ && is_new) idle_ = 0;
  if (archive.regions[region].score <= archive.regions[region_].score) return;
  if (!is_new && archive.regions[region].tries >= kTriesOfAFreshRegion) return;
  if (target_ != kNone ? bearing_at(place).distance <= nearest_
                       : archive.lost_in(region).size() <= loss_allowed_) {
    enter(archive, region);
  }
}

void Dive::finish_round(Archive& archive, std::uint32_t playouts, Random& random) {
  idle_ += playouts;
  const std::size_t cells = std::min(archive.regions[region_].cells.size(), kMostPatienceForCells);
  const std::size_t patience = kLeastPatience + cells + cells / 2 + tries_before_ / 4;
  if (idle_ <= (archive.lost_in(region_).empty() ? patience : patience / 2)) return;
  if (target_ == kNone) return go_elsewhere(archive, random);
  target_ = kNone;
  idle_ /= 2;
}

void Dive::go_elsewhere(Archive& archive, Random& random) {
  const Region& region = archive.regions[region_];
  std::vector<std::uint32_t> missed;
  for (const std::uint32_t number : archive.gain_places) {
    Place& place = archive.places[number];
    if (region.held.has(place.gain)) {
      ++place.dives_with;
    } else if (archive.find_cell(region.key, place.key) == kNone) {
      ++place.dives_without;
      missed.push_back(number);
    }
  }
  std::vector<std::uint32_t> ancestors;
  for (std::uint32_t at = region.parent; at != kNone; at = archive.regions[at].parent) {
    ancestors.push_back(at);
  }
  is_careful_ = !random.one_in(5);
  // The mistake was made where the first gain was cut off.
  const auto mistakes = [&](std::uint32_t at) { return archive.lost_in(at).size(); };
  const auto sound = std::ranges::min_element(ancestors, {}, mistakes);
  if (sound != ancestors.end() && mistakes(*sound) < mistakes(region_) && random.one_in(2)) {
    return enter(archive, *sound);
  }

  const std::size_t way = random.below(20);
  if (way < 8 && !ancestors.empty()) {
    const std::size_t reach = std::size_t{1} << random.below(std::bit_width(ancestors.size()) + 1);
    enter(archive, ancestors[random.below(std::min(reach, ancestors.size()))]);
    if (!random.one_in(4)) target_ = pick_rare(archive, missed, random);
  } else if (way < 11 && !archive.gain_places.empty()) {
    const Place& place = archive.places[pick_rare(archive, archive.gain_places, random)];
    if (!place.gained.empty()) enter(archive, pick_promising(archive, place.gained, random));
    if (random.one_in(2)) target_ = pick_rare(archive, missed, random);
  } else if (way < 13) {
    auto score = archive.regions_by_score.begin();
    std::advance(score, random.below(archive.regions_by_score.size()));
    enter(archive, pick_promising(archive, score->second, random));
    if (random.one_in(2)) target_ = pick_rare(archive, missed, random);
  } else {
    enter(archive, pick_advanced(archive, random));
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
