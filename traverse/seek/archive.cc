#include "traverse/seek/archive.h"

#include <algorithm>

#include "traverse/seek/random.h"

namespace lockstep::seek {
namespace {

// A node that has been tried this often gives way to any newer one, and before that to a nearer
// one.
constexpr std::uint32_t kTriesOfANode = 3;
constexpr std::size_t kMostWaysIn = 12;
constexpr std::size_t kMostEntrances = 8;
constexpr std::size_t kMostWaysOn = 8;
constexpr std::size_t kMostNodesBetweenGains = 128;
// A gain that is more often absent came by chance, like gold that an enemy has dropped.
constexpr std::uint32_t kEmptyPerUsualGain = 2;

}  // namespace

std::uint32_t Archive::find_cell(std::uint64_t region, std::uint64_t place) const {
  const auto found = cell_of_.find(mixed(region, place));
  return found == cell_of_.end() ? kNone : found->second;
}

Archive::Worth Archive::worth_of(const Visit& visit) const {
  const std::uint32_t cell = find_cell(visit.region, visit.place);
  if (cell == kNone) return Worth::new_cell;
  if (cells[cell].nodes[visit.slot] == kNone) return Worth::new_node;
  const Node& held = nodes[cells[cell].nodes[visit.slot]];
  return held.tries >= kTriesOfANode || visit.steps < held.steps - held.steps / 64
             ? Worth::replacement
             : Worth::nothing;
}

// Passes what a place leads to on to all the places that lead to it.
void Archive::spread_gains(std::uint32_t place) {
  for (std::vector<std::uint32_t> pending = {place}; !pending.empty();) {
    const Place& to = places[pending.back()];
    pending.pop_back();
    for (const std::uint32_t from : to.ways_in) {
      if ((to.leads_to - places[from].leads_to).empty()) continue;
      places[from].leads_to |= to.leads_to;
      pending.push_back(from);
    }
  }
}

std::uint32_t Archive::add_region(const Visit& visit, std::uint32_t from_region,
                                  std::uint32_t place) {
  const auto number = static_cast<std::uint32_t>(regions.size());
  Region region{visit.region, visit.score, visit.gain_places, from_region};
  if (from_region != kNone) {
    region.held = regions[from_region].held;
    region.settled = regions[from_region].settled;
  }
  if (visit.is_gain) {
    region.held.set(places[place].gain);
    places[place].gained.push_back(number);
  }
  regions.push_back(std::move(region));
  regions_by_score[visit.score].push_back(number);
  return number;
}

std::uint32_t Archive::add_cell(const Visit& visit, std::uint32_t from_region) {
  const auto [place_entry, is_new_place] = place_of_.try_emplace(visit.place, places.size());
  const std::uint32_t place_number = place_entry->second;
  if (is_new_place) places.push_back({visit.place});
  Place& place = places[place_number];
  if (visit.is_gain && place.gain == kNone) {
    place.gain = static_cast<std::uint32_t>(gain_places.size());
    gain_places.push_back(place_number);
    place.leads_to.set(place.gain);
    spread_gains(place_number);
  }
  const auto [region_entry, is_new_region] = region_of_.try_emplace(visit.region);
  if (is_new_region) region_entry->second = add_region(visit, from_region, place_number);
  Region& region = regions[region_entry->second];
  if (region_entry->second != from_region && region.entrances.size() < kMostEntrances) {
    region.entrances.push_back(place_number);
  }
  if (place.gain != kNone && (visit.is_gain || !region.held.has(place.gain))) {
    ++(visit.is_gain ? place.taken : place.empty);
    usual_gains_.set(place.gain, place.empty <= kEmptyPerUsualGain * place.taken);
    region.settled.set(place.gain);
  }
  const auto cell = static_cast<std::uint32_t>(cells.size());
  cells.emplace_back(Cell{region_entry->second, place_number}).nodes.fill(kNone);
  cell_of_[mixed(visit.region, visit.place)] = cell;
  region.cells.push_back(cell);
  place.cells.push_back(cell);
  return cell;
}

void Archive::add_way_in(std::uint32_t place, std::uint32_t from) {
  std::vector<std::uint32_t>& ways_in = places[place].ways_in;
  if (from == place || ways_in.size() == kMostWaysIn || std::ranges::count(ways_in, from) > 0)
    return;
  ways_in.push_back(from);
  spread_gains(place);
}

// A gain that another has followed was no trap, at least not the way that it was taken then.
void Archive::add_way_on(std::uint32_t node) {
  std::uint32_t before = nodes[node].parent;
  for (std::size_t passed = 0; before != kNone && !nodes[before].is_gain; ++passed) {
    if (passed == kMostNodesBetweenGains) return;
    before = nodes[before].parent;
  }
  if (before == kNone) return;
  std::vector<std::uint32_t>& ways_on = places[nodes[before].place].ways_on;
  if (ways_on.size() == kMostWaysOn) ways_on.erase(ways_on.begin());
  ways_on.push_back(node);
}

std::uint32_t Archive::add(const Visit& visit, std::uint32_t from_region, std::uint32_t parent,
                           std::span<const Move> moves) {
  std::uint32_t number = find_cell(visit.region, visit.place);
  const bool is_new = number == kNone;
  if (is_new) number = add_cell(visit, from_region);
  Cell& cell = cells[number];
  if (cell.nodes[visit.slot] == kNone) cell.tries /= 2;
  cell.nodes[visit.slot] = static_cast<std::uint32_t>(nodes.size());
  nodes.push_back({.parent = parent,
                   .first_move = static_cast<std::uint32_t>(moves_.size()),
                   .steps = visit.steps,
                   .place = cell.place,
                   .arrives = visit.place != visit.place_before,
                   .is_gain = visit.is_gain});
  moves_.insert(moves_.end(), moves.begin(), moves.end());
  if (is_new && visit.is_gain) add_way_on(cell.nodes[visit.slot]);
  if (const auto before = place_of_.find(visit.place_before); before != place_of_.end()) {
    add_way_in(cell.place, before->second);
  }
  return number;
}

GainSet Archive::missing_in(std::uint32_t region) const {
  return usual_gains_ - regions[region].settled;
}

GainSet Archive::lost_in(std::uint32_t region) const {
  GainSet lost = missing_in(region);
  for (const std::uint32_t place : regions[region].entrances) lost = lost - places[place].leads_to;
  return lost;
}

std::span<const Move> Archive::moves_of(std::uint32_t node) const {
  const std::size_t end = node + 1 < nodes.size() ? nodes[node + 1].first_move : moves_.size();
  return std::span(moves_).first(end).subspan(nodes[node].first_move);
}

Moves Archive::way_to(std::uint32_t node, std::uint32_t from) const {
  Moves way;
  for (; node != from; node = nodes[node].parent) {
    const std::span<const Move> moves = moves_of(node);
    way.insert(way.end(), moves.rbegin(), moves.rend());
  }
  std::ranges::reverse(way);
  return way;
}

// Lists and tables may be half empty, and small lists are heap blocks.
std::size_t Archive::bytes() const {
  return 2 * (nodes.size() * sizeof(Node) + moves_.size() * sizeof(Move) +
              cells.size() * (sizeof(Cell) + 32) + regions.size() * (sizeof(Region) + 128) +
              places.size() * (sizeof(Place) + 64));
}

void Archive::rebuild_indices() {
  for (std::uint32_t at = 0; at < places.size(); ++at) place_of_[places[at].key] = at;
  for (std::uint32_t at = 0; at < regions.size(); ++at) region_of_[regions[at].key] = at;
  for (std::uint32_t at = 0; at < cells.size(); ++at) {
    cell_of_[mixed(regions[cells[at].region].key, places[cells[at].place].key)] = at;
  }
}

}  // namespace lockstep::seek
