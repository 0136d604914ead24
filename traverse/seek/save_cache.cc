#include "traverse/seek/save_cache.h"

namespace lockstep::seek {
namespace {

constexpr std::size_t kMostRecentSaves = 4096;

std::size_t bytes_of(const Mark& mark) { return mark.saved.size() + 160; }

}  // namespace

absl::StatusOr<bool> SaveCache::go_to(const Archive& archive, std::uint32_t node,
                                      Player& player) const {
  const auto save_of = [&](std::uint32_t at) {
    const auto found = marks_.find(at);
    return found != marks_.end() && player.can_restore(found->second) ? &found->second : nullptr;
  };
  std::uint32_t from = node;
  while (from != 0 && save_of(from) == nullptr) from = archive.nodes[from].parent;
  const Mark* const save = save_of(from);
  LOCKSTEP_TRY(save != nullptr ? player.restore(*save) : player.go_to_entry());
  for (const Move& move : archive.way_to(node, from)) {
    LOCKSTEP_ASSIGN(const std::uint32_t steps, player.play(move));
    if (steps == move.hold) continue;
    return runtime_failure(
        "going back to a state gave another one, so the runtime is not deterministic; `lockstep "
        "check` may show why");
  }
  return save == nullptr || from != node;
}

void SaveCache::add(const Archive& archive, std::uint32_t node, Mark mark) {
  if (mark.copy == 0) return;
  bytes_ += bytes_of(mark);
  const auto [entry, is_new] = marks_.try_emplace(node);
  if (is_new) {
    recent_.push_back(node);
  } else {
    bytes_ -= bytes_of(entry->second);
    drop(entry->second);
  }
  entry->second = std::move(mark);
  while (recent_.size() > kMostRecentSaves || bytes_ > most_bytes_) {
    const bool is_older = bytes_ > most_bytes_ && older_.size() >= recent_.size();
    std::deque<std::uint32_t>& queue = is_older ? older_ : recent_;
    const std::uint32_t oldest = queue.front();
    queue.pop_front();
    if (!is_older && archive.nodes[oldest].tries > 0) {
      older_.push_back(oldest);
    } else {
      evict(oldest);
    }
  }
}

void SaveCache::drop(const Mark& mark) {
  for (const auto& player : players_) player->drop(mark);
}

void SaveCache::evict(std::uint32_t node) {
  const auto entry = marks_.extract(node);
  bytes_ -= bytes_of(entry.mapped());
  drop(entry.mapped());
}

void SaveCache::clear() {
  for (const auto* queue : {&recent_, &older_}) {
    for (const std::uint32_t node : *queue) evict(node);
  }
  recent_.clear();
  older_.clear();
}

}  // namespace lockstep::seek
