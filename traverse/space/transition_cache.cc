#include "traverse/space/transition_cache.h"

#include <algorithm>

#include "traverse/search/serialiser.h"

namespace lockstep {
namespace {

// A node with its heap blocks, and its place in a hash table that is growing.
constexpr std::size_t kCacheNodeBytes = sizeof(TransitionCache::Node) + 112;

TransitionCache::Key key_at(const std::uint8_t* bytes) {
  TransitionCache::Key key;
  std::memcpy(key.data(), bytes, key.size());
  return key;
}

}  // namespace

std::uint32_t TransitionCache::find(const std::uint8_t* key) const {
  const auto found = ids_.find(key_at(key));
  return found == ids_.end() ? kNone : found->second;
}

std::vector<Command> TransitionCache::path_through(Link way_in) const {
  std::vector<Command> path;
  for (; way_in.node != kNone; way_in = nodes_[way_in.node].parent) {
    path.push_back(commands_[way_in.command]);
  }
  std::ranges::reverse(path);
  return path;
}

std::vector<std::pair<std::uint32_t, TransitionCache::Link>> TransitionCache::expand(
    std::uint32_t id, std::span<Transition> moves) {
  std::vector<std::pair<std::uint32_t, Link>> repeats;
  Node& from = nodes_[id];
  compare_future(id, from.parent, moves);
  if (std::exchange(from.is_expanded, true)) return repeats;
  from.edges.reserve(moves.size());
  bytes_ += moves.size() * sizeof(Link);
  for (Transition& move : moves) {
    const Link way_in{id, command_id(move.command)};
    std::uint32_t to = find(as_bytes(move.to.key));
    if (to == kNone) {
      to = add(move.to, way_in);
      saved_bytes_ += move.mark.saved.size();
      nodes_[to].mark = std::exchange(move.mark, {});
    } else if (nodes_[to].status != move.to.status || *nodes_[to].marks != move.to.marks) {
      note_hidden_state(nodes_[to].parent, way_in);
    } else if (move.to.status == GameStatus::running) {
      repeats.emplace_back(to, way_in);
    }
    from.edges.push_back({to, way_in.command});
  }
  return repeats;
}

void TransitionCache::compare_future(std::uint32_t id, Link way_in,
                                     std::span<const Transition> moves) {
  std::uint64_t digest = 0;
  for (const Transition& move : moves) digest += hash_bytes(encode(move));
  auto& future = nodes_[id].future;
  if (!future) future.emplace(digest, way_in);
  if (future->first != digest) note_hidden_state(future->second, way_in);
}

Mark TransitionCache::take_mark(std::uint32_t id) {
  saved_bytes_ -= nodes_[id].mark.saved.size();
  return std::exchange(nodes_[id].mark, {});
}

std::uint32_t TransitionCache::add(const Observation& seen, Link parent) {
  const auto [marks, are_new] = mark_sets_.insert(seen.marks);
  bytes_ += kCacheNodeBytes + (are_new ? 96 + 8 * seen.marks.size() : 0);
  const auto id = static_cast<std::uint32_t>(nodes_.size());
  nodes_.push_back({key_at(as_bytes(seen.key)), seen.status, false, &*marks, parent});
  ids_.emplace(nodes_.back().key, id);
  return id;
}

std::uint32_t TransitionCache::command_id(const Command& command) {
  const auto [place, is_new] = command_ids_.try_emplace(encode(command), commands_.size());
  if (is_new) {
    commands_.push_back(command);
    bytes_ += 384 + 2 * place->first.size();
  }
  return place->second;
}

void TransitionCache::note_hidden_state(Link first, Link second) {
  if (!hidden_state) hidden_state = {path_through(first), path_through(second)};
}

}  // namespace lockstep
