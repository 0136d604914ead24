#include "verify/compare/corpus.h"

#include <algorithm>

#include "verify/compare/chooser.h"

namespace lockstep::compare {
namespace {

// Short playouts suit a game in which one wrong step undoes all; long ones suit most others.
constexpr std::array<std::uint64_t, 5> kPlayoutSteps = {4, 4, 16, 32, 64};
constexpr std::size_t kMaxNodes = 1'000'000;
// What one step of the model search counts for, next to one that is judged for novelty.
constexpr std::uint64_t kSearchedStepsPerStep = 200;

}  // namespace

Corpus::Corpus(const Context& context, PathCursor& cursor, const Path& opening)
    : context_(context), cursor_(cursor), random_(mixed(context.options.search_seed, 1)) {
  const std::uint64_t steps = steps_in(opening);
  segments_.push_back({kRoot, opening, steps});
  nodes_.push_back({.steps = steps, .depth = steps});
  regions_.push_back({{kRoot}});
}

absl::Status Corpus::explore(std::uint64_t steps, const TimeBudget& deadline) {
  if (region_index_.empty()) {
    LOCKSTEP_TRY(cursor_.go_to(path_to(kRoot)));
    region_index_[region_of(cursor_.state())] = 0;
  }
  for (std::uint64_t spent = 0; spent < steps && nodes_.size() < kMaxNodes && !deadline.passed();) {
    const std::uint64_t played = cursor_.steps_played();
    const std::uint64_t searched = steps_searched();
    // The model search leaves part of the time to random play.
    const bool searches = context_.model_search != nullptr &&
                          landmarks_searched_ < landmarks_.size() && spent < steps - steps / 4;
    LOCKSTEP_TRY(searches ? follow_model_search(deadline) : play_out(deadline));
    steps_played_ += cursor_.steps_played() - played;
    spent += std::max(cursor_.steps_played() - played, kPlayoutSteps.front()) +
             (steps_searched() - searched) / kSearchedStepsPerStep;
  }
  return absl::OkStatus();
}

std::uint64_t Corpus::steps_searched() const {
  return context_.model_search == nullptr ? 0 : context_.model_search->steps_played();
}

absl::Status Corpus::begin_playout(NodeId origin) {
  LOCKSTEP_TRY(cursor_.go_to(path_to(origin)));
  novelty_.begin(cursor_.state());
  return absl::OkStatus();
}

absl::Status Corpus::follow_model_search(const TimeBudget& deadline) {
  Playout playout{{landmarks_[landmarks_searched_++]}};
  const Path base = path_to(playout.segment.origin);
  context_.model_search->learn(base);
  LOCKSTEP_ASSIGN(const std::optional<Path> way, context_.model_search->path_to_new_content(
                                                     base, [&] { return deadline.passed(); }));
  if (!way) return absl::OkStatus();
  LOCKSTEP_TRY(begin_playout(playout.segment.origin));
  std::uint64_t steps = 0;
  for (const Move& move : context_.pool.regrouped(*way, false)) {
    LOCKSTEP_TRY(cursor_.step(move.command));
    if (cursor_.reply().ok() && !observe(move.command, ++steps, playout)) break;
  }
  keep(std::move(playout));
  return absl::OkStatus();
}

absl::Status Corpus::play_out(const TimeBudget& deadline) {
  Playout playout{{pick_origin()}};
  LOCKSTEP_TRY(begin_playout(playout.segment.origin));
  // Without a restore, a playout costs its whole path, so it had better be as long.
  const std::uint64_t approach = cursor_.can_restore() ? 0 : nodes_[playout.segment.origin].depth;
  const std::uint64_t length = std::max(random_.pick(kPlayoutSteps), approach);
  LOCKSTEP_TRY(play_randomly(playout, length, deadline));
  keep(std::move(playout));
  return absl::OkStatus();
}

absl::Status Corpus::play_randomly(Playout& playout, std::uint64_t length,
                                   const TimeBudget& deadline) {
  Chooser chooser(context_, cursor_, random_.next());
  for (std::uint64_t steps = 0; steps < length && !deadline.passed();) {
    LOCKSTEP_ASSIGN(const std::optional<Move> move, chooser.next());
    if (!move) break;
    for (std::uint32_t held = 0; held < move->hold && steps < length; ++held) {
      LOCKSTEP_TRY(cursor_.step(move->command));
      if (!cursor_.reply().ok()) {
        if (held == 0) chooser.refused();
        break;
      }
      if (!observe(move->command, ++steps, playout)) return absl::OkStatus();
    }
  }
  return absl::OkStatus();
}

// Returns false where the playout should end.
bool Corpus::observe(const Command* command, std::uint64_t step, Playout& playout) {
  const Reply& reply = cursor_.reply();
  append_step(playout.segment.moves, command);
  const Rarity rarity = novelty_.observe(*command, reply);
  if (rarity == Rarity::none && novelty_.records().empty()) return true;
  const Find find{rarity, region_of(reply), reply.is_over()};
  if (rarity != Rarity::none) playout.finds[step] = find;
  for (const std::uint32_t record : novelty_.records()) playout.new_records[record] = {step, find};
  return !opens_region(find);
}

bool Corpus::opens_region(const Find& find) const {
  return context_.model_search != nullptr && find.rarity == Rarity::landmark &&
         !region_index_.contains(find.region);
}

// Every path into the new region will begin with this one, on the oracle too.
void Corpus::keep_shortened(const Segment& segment, const Find& find) {
  const NodeId landmark = nodes_[segment.origin].landmark;
  const Path base = path_to(landmark);
  Path moves = path_to(segment.origin);
  moves.erase(moves.begin(), moves.begin() + static_cast<std::ptrdiff_t>(base.size()));
  moves.insert(moves.end(), segment.moves.begin(), segment.moves.end());
  moves = context_.model_search->shortened(base, std::move(moves), random_);
  const std::uint64_t steps = steps_in(moves);
  segments_.push_back({landmark, std::move(moves)});
  add_node(steps, find);
}

void Corpus::keep(Playout playout) {
  if (!playout.finds.empty() && opens_region(playout.finds.rbegin()->second)) {
    const std::uint64_t step = playout.finds.rbegin()->first;
    keep_shortened(playout.segment, playout.finds[step]);
    // The longer path may have shown an event that the shorter one lacks, so it stays a candidate.
    playout.finds[step].rarity = Rarity::notable;
    playout.finds[step].is_dead_end = true;
    std::erase_if(playout.new_records, [&](const auto& made) { return made.second.first == step; });
  }
  for (const auto& [record, found] : playout.new_records) playout.finds.insert(found);
  if (playout.finds.empty()) return;
  segments_.push_back(std::move(playout.segment));
  std::map<std::uint64_t, NodeId> added;
  for (const auto& [step, find] : playout.finds) added[step] = add_node(step, find);
  for (const auto& [record, found] : playout.new_records) {
    const auto [entry, is_new] = record_index_.try_emplace(record, record_holders_.size());
    if (is_new) record_holders_.emplace_back();
    record_holders_[entry->second] = added[found.first];
  }
}

// The node lies on the last segment.
Corpus::NodeId Corpus::add_node(std::uint64_t steps, const Find& find) {
  const auto id = static_cast<NodeId>(nodes_.size());
  const Node origin = nodes_[segments_.back().origin];
  nodes_.push_back({.segment = static_cast<std::uint32_t>(segments_.size() - 1),
                    .steps = steps,
                    .depth = origin.depth + steps,
                    .landmark = find.rarity == Rarity::landmark ? id : origin.landmark});
  if (find.rarity != Rarity::none) waiting_[static_cast<std::size_t>(find.rarity)].push_back(id);
  if (find.rarity == Rarity::landmark && context_.model_search != nullptr) {
    context_.model_search->learn(path_to(id));
    if (!find.is_dead_end) landmarks_.push_back(id);
  }
  if (find.is_dead_end) return id;
  const auto [entry, is_new] = region_index_.try_emplace(find.region, regions_.size());
  if (is_new) regions_.emplace_back();
  regions_[entry->second].nodes.push_back(id);
  return id;
}

Corpus::NodeId Corpus::pick_origin() {
  if (!record_holders_.empty() && random_.one_in(10)) return random_.pick(record_holders_);
  // The newest region is the frontier, and gets a share however often it has been tried.
  Region* region = &regions_.back();
  for (int rivals = random_.one_in(4) ? 0 : 3; rivals > 0; --rivals) {
    Region& rival = regions_[random_.below(regions_.size())];
    if (rival.tries < region->tries) region = &rival;
  }
  ++region->tries;
  if (random_.one_in(4)) return region->nodes.front();
  NodeId node = random_.pick(region->nodes);
  for (int rivals = 2; rivals > 0; --rivals) {
    const NodeId rival = random_.pick(region->nodes);
    if (nodes_[rival].tries < nodes_[node].tries) node = rival;
  }
  ++nodes_[node].tries;
  return node;
}

Corpus::NodeId Corpus::pick_candidate() {
  const std::vector<NodeId>& landmarks = waiting_[static_cast<std::size_t>(Rarity::landmark)];
  if (landmarks_offered_ < landmarks.size()) return landmarks[landmarks_offered_++];
  if (!record_holders_.empty() && random_.one_in(4)) return random_.pick(record_holders_);
  const Rarity rarity = random_.one_in(3) ? Rarity::common : Rarity::notable;
  for (const Rarity wanted : {rarity, Rarity::notable, Rarity::common}) {
    std::vector<NodeId>& waiting = waiting_[static_cast<std::size_t>(wanted)];
    if (waiting.empty()) continue;
    // The shallower of two: its divergence is quicker to shrink.
    NodeId& one = waiting[random_.below(waiting.size())];
    NodeId& other = waiting[random_.below(waiting.size())];
    std::swap(nodes_[one].depth <= nodes_[other].depth ? one : other, waiting.back());
    const NodeId node = waiting.back();
    waiting.pop_back();
    return node;
  }
  return static_cast<NodeId>(random_.below(nodes_.size()));
}

Candidate Corpus::next_candidate() {
  const NodeId end = pick_candidate();
  std::uint64_t known_steps = nodes_[end].depth;
  for (NodeId id = end; id != kRoot;) {
    const Node& node = nodes_[id];
    Segment& segment = segments_[node.segment];
    if (segment.steps_offered >= node.steps) break;
    known_steps -= node.steps - segment.steps_offered;
    segment.steps_offered = node.steps;
    id = segment.origin;
  }
  return {path_to(end), known_steps};
}

Path Corpus::path_to(NodeId id) const {
  std::vector<NodeId> chain = {id};
  while (chain.back() != kRoot) chain.push_back(segments_[nodes_[chain.back()].segment].origin);
  Path path;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    append_steps(path, segments_[nodes_[*link].segment].moves, nodes_[*link].steps);
  }
  return path;
}

}  // namespace lockstep::compare
