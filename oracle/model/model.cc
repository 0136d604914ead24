#include "oracle/model/model.h"

#include <cstring>

#include "base/cat.h"
#include "base/check.h"
#include "canonical/canonical_json.h"

namespace lockstep {
namespace {

void collect_marks(void (*mark)(const void*, const void*, std::uint64_t*), const void* model,
                   const ModelState& state, std::size_t count, std::vector<std::uint64_t>& words) {
  if (words.size() == 1 && count > 0 && count <= 64) [[likely]] {
    words[0] = 0;
  } else {
    words.assign((count + 63) / 64, 0);
  }
  if (mark == nullptr || count == 0) return;
  mark(model, state.data(), words.data());
  LOCKSTEP_CHECK((count % 64 == 0 || words.back() >> (count % 64) == 0) &&
                 "the game marks content or an invariant that it has not described");
}

}  // namespace

Model::~Model() {
  if (game_.unload != nullptr && model_ != nullptr) game_.unload(model_);
}

ModelState Model::reset(std::uint64_t seed) const {
  ModelState state(game_.state_size);
  game_.reset(model_, seed, state.data());
  return state;
}

GameStatus Model::status(const ModelState& state) const {
  if (game_.status == nullptr) return GameStatus::running;
  const std::int32_t status = game_.status(model_, state.data());
  LOCKSTEP_CHECK(status >= LOCKSTEP_RUNNING && status <= LOCKSTEP_LOST);
  return static_cast<GameStatus>(status);
}

std::span<const Action> Model::legal(const ModelState& state, std::vector<Action>& room,
                                     int refinement) const {
  if (status(state) != GameStatus::running) return {};
  if (room.size() < game_.max_actions) room.resize(game_.max_actions);
  const std::size_t count = game_.legal(model_, state.data(), refinement, room.data());
  LOCKSTEP_CHECK(count <= game_.max_actions);
  // A C game may leave the hold at zero.
  for (Action& action : std::span(room).first(count)) action.hold += action.hold == 0 ? 1 : 0;
  return std::span(room).first(count);
}

std::uint64_t Model::legal_commands(const ModelState& state, std::vector<Action>& room) const {
  if (game_.legal_commands != nullptr) {
    return status(state) == GameStatus::running ? game_.legal_commands(model_, state.data()) : 0;
  }
  std::uint64_t bits = 0;
  for (const Action& action : legal(state, room)) bits |= std::uint64_t{1} << (action.command % 64);
  return bits;
}

Tick Model::execute(ModelState& state, const Action& action,
                    const lockstep_event_sink* events) const {
  Tick ticks = 0;
  for (std::uint32_t held = 0; held < action.hold && status(state) == GameStatus::running; ++held) {
    const Tick taken = game_.execute(model_, state.data(), &action, events);
    if (taken == 0) break;
    ticks += taken;
  }
  return ticks;
}

absl::Status Model::values(const ModelState& state, std::string& out, bool with_hidden) const {
  // Growing `out` to the worst case would clear that much memory on every step.
  thread_local std::vector<char> room;
  if (room.size() <= game_.max_values_size) room.resize(game_.max_values_size + 1);
  const std::size_t size = game_.write_values(model_, state.data(), with_hidden, room.data());
  if (size > game_.max_values_size) {
    return runtime_failure(cat("the game's values take ", size,
                               " bytes, but its max_values_size is ", game_.max_values_size));
  }
  if (game_.values_are_canonical != 0) {
    out.assign(room.data(), size);
    return absl::OkStatus();
  }
  absl::StatusOr<std::string> canonical = canonical_state({room.data(), size}, {}, "write_values");
  if (!canonical.ok()) return runtime_failure(message_of(canonical.status()));
  out = *std::move(canonical);
  return absl::OkStatus();
}

void Model::pack(const ModelState& state, std::uint8_t* packed) const {
  if (game_.pack != nullptr) return game_.pack(model_, state.data(), packed);
  std::memcpy(packed, state.data(), game_.packed_size);
}

bool Model::unpack(const std::uint8_t* packed, ModelState& state) const {
  state.clear(game_.state_size);
  if (game_.unpack != nullptr) return game_.unpack(model_, packed, state.data()) != 0;
  std::memcpy(state.data(), packed, game_.packed_size);
  return true;
}

void Model::reached(const ModelState& state, std::vector<std::uint64_t>& words) const {
  collect_marks(game_.reached, model_, state, description_.info.content.size(), words);
}

void Model::broken(const ModelState& state, std::vector<std::uint64_t>& words) const {
  collect_marks(game_.broken, model_, state, description_.info.invariants.size(), words);
}

std::uint64_t Model::coarse_key(const ModelState& state, int refinement) const {
  return game_.coarse_key(model_, state.data(), refinement);
}

std::size_t Model::expand(const std::uint8_t* parents, std::size_t count, int refinement,
                          lockstep_successors& out) const {
  if (game_.expand != nullptr) return game_.expand(model_, parents, count, refinement, &out);
  ModelState parent;
  ModelState next;
  std::vector<Action> room;
  out.count = 0;
  for (std::size_t index = 0; index < count; ++index) {
    LOCKSTEP_CHECK(unpack(parents + index * packed_size(), parent));
    const std::span<const Action> actions = legal(parent, room, refinement);
    if (actions.size() > out.capacity - out.count) return index;
    for (std::uint32_t choice = 0; choice < actions.size(); ++choice) {
      next = parent;
      if (execute(next, actions[choice]) == 0) continue;
      pack(next, out.packed + out.count * packed_size());
      out.parents[out.count] = static_cast<std::uint32_t>(index);
      out.choices[out.count] = choice;
      out.statuses[out.count++] = static_cast<std::uint8_t>(status(next));
    }
  }
  return count;
}

}  // namespace lockstep
