#include "traverse/seek/archive.h"

#include <algorithm>

#include "traverse/seek/random.h"

namespace lockstep::seek {
namespace {

// A node that has been tried this often gives way to any newer one, and before that to a nearer
// one.
constexpr std::uint32_t kTriesOfANode = 3;
constexpr std::size_t kMostWaysIn = 12;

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

std::uint32_t Archive::add_cell(const Visit& visit, std::uint32_t from_region) {
  const auto [place_entry, is_new_place] = place_of_.try_emplace(visit.place, places.size());
  const std::uint32_t place = place_entry->second;
  if (is_new_place) places.push_back({visit.place});
  const auto [region_entry, is_new_region] = region_of_.try_emplace(visit.region, regions.size());
  const std::uint32_t region = region_entry->second;
  if (is_new_region) {
    regions.push_back(
        {visit.region, visit.score, visit.gain_places, from_region, visit.is_gain ? place : kNone});
    regions_by_score[visit.score].push_back(region);
    if (visit.is_gain && places[place].gained.empty()) gain_places.push_back(place);
    if (visit.is_gain) places[place].gained.push_back(region);
  }
  const auto cell = static_cast<std::uint32_t>(cells.size());
  cells.emplace_back(Cell{region, place}).nodes.fill(kNone);
  cell_of_[mixed(visit.region, visit.place)] = cell;
  regions[region].cells.push_back(cell);
  places[place].cells.push_back(cell);
  return cell;
}

std::uint32_t Archive::add(const Visit& visit, std::uint32_t from_region, std::uint32_t parent,
                           std::span<const Move> moves) {
  std::uint32_t number = find_cell(visit.region, visit.place);
  if (number == kNone) number = add_cell(visit, from_region);
  Cell& cell = cells[number];
  if (cell.nodes[visit.slot] == kNone) cell.tries /= 2;
  cell.nodes[visit.slot] = static_cast<std::uint32_t>(nodes.size());
  nodes.push_back({parent, static_cast<std::uint32_t>(moves_.size()), visit.steps});
  moves_.insert(moves_.end(), moves.begin(), moves.end());

  std::vector<std::uint32_t>& ways_in = places[cell.place].ways_in;
  const auto before = place_of_.find(visit.place_before);
  if (before != place_of_.end() && before->second != cell.place && ways_in.size() < kMostWaysIn &&
      std::ranges::count(ways_in, before->second) == 0) {
    ways_in.push_back(before->second);
  }
  return number;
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
              cells.size() * (sizeof(Cell) + 32) + regions.size() * (sizeof(Region) + 96) +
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
