#include "verify/compare/explorer.h"

#include <algorithm>

#include "verify/compare/chooser.h"

namespace lockstep::guided {
namespace {

// Short outings suit a game in which one wrong step undoes all; long ones suit most others.
constexpr std::array<std::uint64_t, 5> kOutingSteps = {4, 4, 16, 32, 64};
constexpr std::size_t kMaxNodes = 1'000'000;
// What one step of the scout counts for, next to one that is judged for novelty.
constexpr std::uint64_t kScoutStepsPerStep = 200;

}  // namespace

Explorer::Explorer(const Setting& setting, Player& player, const Path& opening)
    : setting_(setting), player_(player), dice_(mixed(setting.options.search_seed, 1)) {
  const std::uint64_t steps = steps_in(opening);
  trails_.push_back({kRoot, opening, steps});
  nodes_.push_back({.steps = steps, .depth = steps});
  regions_.push_back({{kRoot}});
}

absl::Status Explorer::explore(std::uint64_t steps, const Deadline& deadline) {
  if (region_index_.empty()) {
    LOCKSTEP_TRY(player_.go_to(path_to(kRoot)));
    region_index_[region_of(player_.state())] = 0;
  }
  for (std::uint64_t spent = 0; spent < steps && nodes_.size() < kMaxNodes && !deadline.passed();) {
    const std::uint64_t played = player_.steps_played();
    const std::uint64_t scouted = steps_scouted();
    // The scout leaves part of the time to random play.
    const bool scouts = setting_.scout != nullptr && landmarks_scouted_ < landmarks_.size() &&
                        spent < steps - steps / 4;
    LOCKSTEP_TRY(scouts ? follow_scout() : go_out(deadline));
    steps_played_ += player_.steps_played() - played;
    spent += std::max(player_.steps_played() - played, kOutingSteps.front()) +
             (steps_scouted() - scouted) / kScoutStepsPerStep;
  }
  return absl::OkStatus();
}

std::uint64_t Explorer::steps_scouted() const {
  return setting_.scout == nullptr ? 0 : setting_.scout->steps_played();
}

absl::Status Explorer::begin_outing(NodeId origin) {
  LOCKSTEP_TRY(player_.go_to(path_to(origin)));
  novelty_.begin(player_.state());
  return absl::OkStatus();
}

absl::Status Explorer::follow_scout() {
  Outing outing{{landmarks_[landmarks_scouted_++]}};
  const Path base = path_to(outing.trail.origin);
  setting_.scout->learn(base);
  const std::optional<Path> way = setting_.scout->way_to_new_content(base);
  if (!way) return absl::OkStatus();
  LOCKSTEP_TRY(begin_outing(outing.trail.origin));
  std::uint64_t steps = 0;
  for (const Move& move : setting_.pool.regrouped(*way, false)) {
    LOCKSTEP_TRY(player_.step(move.command));
    if (player_.reply().ok() && !observe(move.command, ++steps, outing)) break;
  }
  keep(std::move(outing));
  return absl::OkStatus();
}

absl::Status Explorer::go_out(const Deadline& deadline) {
  Outing outing{{pick_origin()}};
  LOCKSTEP_TRY(begin_outing(outing.trail.origin));
  // Without checkpoints an outing costs its whole path, so it had better be as long.
  const std::uint64_t approach = player_.can_restore() ? 0 : nodes_[outing.trail.origin].depth;
  const std::uint64_t length = std::max(dice_.pick(kOutingSteps), approach);
  LOCKSTEP_TRY(wander(outing, length, deadline));
  keep(std::move(outing));
  return absl::OkStatus();
}

absl::Status Explorer::wander(Outing& outing, std::uint64_t length, const Deadline& deadline) {
  Chooser chooser(setting_, player_, dice_.roll());
  for (std::uint64_t steps = 0; steps < length && !deadline.passed();) {
    LOCKSTEP_ASSIGN(const std::optional<Move> move, chooser.next());
    if (!move) break;
    for (std::uint32_t held = 0; held < move->hold && steps < length; ++held) {
      LOCKSTEP_TRY(player_.step(move->command));
      if (!player_.reply().ok()) {
        if (held == 0) chooser.refused();
        break;
      }
      if (!observe(move->command, ++steps, outing)) return absl::OkStatus();
    }
  }
  return absl::OkStatus();
}

// Returns false where the outing should end.
bool Explorer::observe(const Command* command, std::uint64_t step, Outing& outing) {
  const Reply& reply = player_.reply();
  append_step(outing.trail.moves, command);
  const Rarity rarity = novelty_.observe(*command, reply);
  if (rarity == Rarity::none && novelty_.records().empty()) return true;
  const Find find{rarity, region_of(reply), reply.is_over()};
  if (rarity != Rarity::none) outing.finds[step] = find;
  for (const std::uint32_t record : novelty_.records()) outing.new_records[record] = {step, find};
  return !is_gateway(find);
}

bool Explorer::is_gateway(const Find& find) const {
  return setting_.scout != nullptr && find.rarity == Rarity::landmark &&
         !region_index_.contains(find.region);
}

// Every path into the new region will begin with this one, on the oracle too.
void Explorer::keep_straightened(const Trail& trail, const Find& find) {
  const NodeId landmark = nodes_[trail.origin].landmark;
  const Path base = path_to(landmark);
  Path moves = path_to(trail.origin);
  moves.erase(moves.begin(), moves.begin() + static_cast<std::ptrdiff_t>(base.size()));
  moves.insert(moves.end(), trail.moves.begin(), trail.moves.end());
  moves = setting_.scout->straightened(base, std::move(moves), dice_);
  const std::uint64_t steps = steps_in(moves);
  trails_.push_back({landmark, std::move(moves)});
  add_node(steps, find);
}

void Explorer::keep(Outing outing) {
  if (!outing.finds.empty() && is_gateway(outing.finds.rbegin()->second)) {
    const std::uint64_t step = outing.finds.rbegin()->first;
    keep_straightened(outing.trail, outing.finds[step]);
    // The crooked way may have shown an event that the straight one lacks, so it is still led.
    outing.finds[step].rarity = Rarity::notable;
    outing.finds[step].is_dead_end = true;
    std::erase_if(outing.new_records, [&](const auto& made) { return made.second.first == step; });
  }
  for (const auto& [record, found] : outing.new_records) outing.finds.insert(found);
  if (outing.finds.empty()) return;
  trails_.push_back(std::move(outing.trail));
  std::map<std::uint64_t, NodeId> added;
  for (const auto& [step, find] : outing.finds) added[step] = add_node(step, find);
  for (const auto& [record, found] : outing.new_records) {
    const auto [entry, is_new] = record_index_.try_emplace(record, record_holders_.size());
    if (is_new) record_holders_.emplace_back();
    record_holders_[entry->second] = added[found.first];
  }
}

// On the last trail.
Explorer::NodeId Explorer::add_node(std::uint64_t steps, const Find& find) {
  const auto id = static_cast<NodeId>(nodes_.size());
  const Node origin = nodes_[trails_.back().origin];
  nodes_.push_back({.trail = static_cast<std::uint32_t>(trails_.size() - 1),
                    .steps = steps,
                    .depth = origin.depth + steps,
                    .landmark = find.rarity == Rarity::landmark ? id : origin.landmark});
  if (find.rarity != Rarity::none) waiting_[static_cast<std::size_t>(find.rarity)].push_back(id);
  if (find.rarity == Rarity::landmark && setting_.scout != nullptr) {
    setting_.scout->learn(path_to(id));
    if (!find.is_dead_end) landmarks_.push_back(id);
  }
  if (find.is_dead_end) return id;
  const auto [entry, is_new] = region_index_.try_emplace(find.region, regions_.size());
  if (is_new) regions_.emplace_back();
  regions_[entry->second].nodes.push_back(id);
  return id;
}

Explorer::NodeId Explorer::pick_origin() {
  if (!record_holders_.empty() && dice_.one_in(10)) return dice_.pick(record_holders_);
  // The newest region is the frontier, and gets a share however often it has been tried.
  Region* region = &regions_.back();
  for (int rivals = dice_.one_in(4) ? 0 : 3; rivals > 0; --rivals) {
    Region& rival = regions_[dice_.below(regions_.size())];
    if (rival.tries < region->tries) region = &rival;
  }
  ++region->tries;
  if (dice_.one_in(4)) return region->nodes.front();
  NodeId node = dice_.pick(region->nodes);
  for (int rivals = 2; rivals > 0; --rivals) {
    const NodeId rival = dice_.pick(region->nodes);
    if (nodes_[rival].tries < nodes_[node].tries) node = rival;
  }
  ++nodes_[node].tries;
  return node;
}

Explorer::NodeId Explorer::pick_lead() {
  const std::vector<NodeId>& landmarks = waiting_[static_cast<std::size_t>(Rarity::landmark)];
  if (landmarks_led_ < landmarks.size()) return landmarks[landmarks_led_++];
  if (!record_holders_.empty() && dice_.one_in(4)) return dice_.pick(record_holders_);
  const Rarity rarity = dice_.one_in(3) ? Rarity::common : Rarity::notable;
  for (const Rarity wanted : {rarity, Rarity::notable, Rarity::common}) {
    std::vector<NodeId>& waiting = waiting_[static_cast<std::size_t>(wanted)];
    if (waiting.empty()) continue;
    // The shallower of two: its divergence is quicker to shrink.
    NodeId& one = waiting[dice_.below(waiting.size())];
    NodeId& other = waiting[dice_.below(waiting.size())];
    std::swap(nodes_[one].depth <= nodes_[other].depth ? one : other, waiting.back());
    const NodeId node = waiting.back();
    waiting.pop_back();
    return node;
  }
  return static_cast<NodeId>(dice_.below(nodes_.size()));
}

Lead Explorer::next_lead() {
  const NodeId end = pick_lead();
  std::uint64_t known_steps = nodes_[end].depth;
  for (NodeId id = end; id != kRoot;) {
    const Node& node = nodes_[id];
    Trail& trail = trails_[node.trail];
    if (trail.steps_led >= node.steps) break;
    known_steps -= node.steps - trail.steps_led;
    trail.steps_led = node.steps;
    id = trail.origin;
  }
  return {path_to(end), known_steps};
}

Path Explorer::path_to(NodeId id) const {
  std::vector<NodeId> chain = {id};
  while (chain.back() != kRoot) chain.push_back(trails_[nodes_[chain.back()].trail].origin);
  Path path;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    append_steps(path, trails_[nodes_[*link].trail].moves, nodes_[*link].steps);
  }
  return path;
}

}  // namespace lockstep::guided
