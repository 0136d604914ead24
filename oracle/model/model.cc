#include "oracle/model/model.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/cat.h"
#include "base/check.h"
#include "canonical/canonical_json.h"
#include "oracle/model/model_failure.h"

namespace lockstep {
namespace {

// Room beyond the described marks, so that a stray one is seen and damages nothing.
constexpr std::size_t kSpareMarkWords = 3;
// A state up to this size is copied before a command, for the message if the command fails.
constexpr std::size_t kMostBytesKept = 1024;

void require_of_game(bool holds, const char* fault) {
  if (!holds) [[unlikely]]
    fail_guarded_call(fault);
}

void raise_to(std::atomic<std::size_t>& largest, std::size_t size) {
  std::size_t seen = largest;
  while (seen < size && !largest.compare_exchange_weak(seen, size)) {
  }
}

using MarkFunction = void (*)(const void*, const void*, std::uint64_t*);

// `room` is zeroed, with a word for mark number `count` and the spare ones after it.
[[gnu::always_inline]] inline void call_marker(const GameCall& call, MarkFunction mark,
                                               const void* model, std::size_t count,
                                               std::uint64_t* room) {
  if (mark == nullptr) return;
  guarded(
      call, [&]() __attribute__((always_inline)) {
        mark(model, call.state, room);
        const std::uint64_t* const last = room + count / 64;
        std::uint64_t stray = *last >> (count % 64);
        for (std::size_t spare = 1; spare <= kSpareMarkWords; ++spare) stray |= last[spare];
        require_of_game(stray == 0, "marked content or an invariant that it has not described");
      });
}

[[gnu::noinline]] bool collect_any_marks(const GameCall& call, MarkFunction mark, const void* model,
                                         std::size_t count, std::vector<std::uint64_t>& words) {
  thread_local std::vector<std::uint64_t> room;
  room.assign(count / 64 + 1 + kSpareMarkWords, 0);
  call_marker(call, mark, model, count, room.data());
  room.resize((count + 63) / 64);
  if (room == words) return false;
  words = room;
  return true;
}

// Returns whether the words have changed.
[[gnu::always_inline]] inline bool collect_marks(const GameCall& call, MarkFunction mark,
                                                 const void* model, std::size_t count,
                                                 std::vector<std::uint64_t>& words) {
  if (words.size() != (count + 63) / 64 || count >= 64) [[unlikely]] {
    return collect_any_marks(call, mark, model, count, words);
  }
  std::uint64_t room[1 + kSpareMarkWords] = {};
  call_marker(call, mark, model, count, room);
  return count != 0 && std::exchange(words[0], room[0]) != room[0];
}

}  // namespace

Model::~Model() {
  if (game_.unload == nullptr || model_ == nullptr) return;
  guarded(GameCall{{&callee_, "unload"}}, [&] { game_.unload(model_); });
}

ModelState Model::reset(std::uint64_t seed) const {
  ModelState state(game_.state_size);
  guarded(GameCall{{&callee_, "reset"}}, [&] { game_.reset(model_, seed, state.data()); });
  return state;
}

GameStatus Model::status(const ModelState& state) const {
  if (game_.status == nullptr) return GameStatus::running;
  return guarded(GameCall{{&callee_, "status"}, state.data()}, [&] {
    const std::int32_t status = game_.status(model_, state.data());
    require_of_game(status >= LOCKSTEP_RUNNING && status <= LOCKSTEP_LOST,
                    "gave a status that is not running, won or lost");
    return static_cast<GameStatus>(status);
  });
}

std::span<const Action> Model::legal(const ModelState& state, std::vector<Action>& room,
                                     int refinement) const {
  if (game_.legal == nullptr) return sample(state, 0, room);
  if (status(state) != GameStatus::running) return {};
  if (room.size() < game_.max_actions) room.resize(game_.max_actions);
  return guarded(GameCall{{&callee_, "legal"}, state.data()}, [&] {
    return checked_actions(game_.legal(model_, state.data(), refinement, room.data()), room);
  });
}

std::span<const Action> Model::sample(const ModelState& state, std::uint64_t seed,
                                      std::vector<Action>& room) const {
  if (!samples_actions()) return legal(state, room);
  if (status(state) != GameStatus::running) return {};
  if (room.size() < game_.max_actions) room.resize(game_.max_actions);
  return guarded(GameCall{{&callee_, "sample_actions"}, state.data()}, [&] {
    return checked_actions(game_.sample_actions(model_, state.data(), seed, room.data()), room);
  });
}

std::span<const Action> Model::checked_actions(std::size_t count, std::vector<Action>& room) const {
  require_of_game(count <= game_.max_actions, "listed more actions than its max_actions");
  const std::size_t described = description_.commands.size();
  for (Action& action : std::span(room).first(count)) {
    require_of_game(action.command < described, "listed a command that it has not described");
    // A C game may leave the hold at zero.
    action.hold += action.hold == 0 ? 1 : 0;
  }
  return std::span(room).first(count);
}

std::uint64_t Model::legal_commands(const ModelState& state, std::vector<Action>& room) const {
  return status(state) == GameStatus::running ? commands_while_running(state, room) : 0;
}

[[gnu::always_inline]] inline std::uint64_t Model::commands_while_running(
    const ModelState& state, std::vector<Action>& room) const {
  if (game_.legal_commands != nullptr) {
    return guarded(GameCall{{&callee_, "legal_commands"}, state.data()},
                   [&] { return game_.legal_commands(model_, state.data()); });
  }
  std::uint64_t bits = 0;
  for (const Action& action : legal(state, room)) bits |= std::uint64_t{1} << action.command;
  if (!samples_actions()) return bits;
  for (const Action& action : sample(state, 0, room)) bits |= std::uint64_t{1} << action.command;
  return bits;
}

Tick Model::execute(ModelState& state, const Action& action,
                    const lockstep_event_sink* events) const {
  if (game_.state_size > kMostBytesKept) {
    return execute_from(state.data(), state, action, events,
                        "execute, which may have changed the state");
  }
  std::byte before[kMostBytesKept];
  std::memcpy(before, state.data(), game_.state_size);
  return execute_from(before, state, action, events, "execute");
}

[[gnu::always_inline]] inline Tick Model::execute_from(const void* before, ModelState& state,
                                                       const Action& action,
                                                       const lockstep_event_sink* events,
                                                       const char* function) const {
  const GameCall call{{&callee_, function}, before, &action};
  Tick ticks = 0;
  for (std::uint32_t held = 0; held < action.hold; ++held) {
    const Tick taken = guarded(call, [&]() -> Tick {
      if (game_.status != nullptr && game_.status(model_, state.data()) != LOCKSTEP_RUNNING) {
        return 0;
      }
      return game_.execute(model_, state.data(), &action, events);
    });
    if (taken == 0) break;
    ticks += taken;
  }
  return ticks;
}

absl::Status Model::values(const ModelState& state, std::string& out, bool with_hidden) const {
  thread_local Scratch room;
  std::string_view json;
  LOCKSTEP_TRY(values(state, room, json, with_hidden));
  out = json;
  return absl::OkStatus();
}

absl::Status Model::values(const ModelState& state, Scratch& room, std::string_view& json,
                           bool with_hidden) const {
  char* const text = room.of_size(game_.max_values_size + 1);
  const std::size_t size = guarded(GameCall{{&callee_, "write_values"}, state.data()}, [&] {
    return game_.write_values(model_, state.data(), with_hidden, text);
  });
  json = {text, size};
  const bool is_ready = size <= game_.max_values_size && game_.values_are_canonical != 0;
  return is_ready ? absl::OkStatus() : make_canonical(room, json);
}

[[gnu::noinline]] absl::Status Model::make_canonical(Scratch& room, std::string_view& json) const {
  if (json.size() > game_.max_values_size) {
    return runtime_failure(cat("the game's values take ", json.size(),
                               " bytes, but its max_values_size is ", game_.max_values_size));
  }
  const absl::StatusOr<std::string> canonical = canonical_state(json, {}, "write_values");
  if (!canonical.ok()) return runtime_failure(message_of(canonical.status()));
  char* const text = room.of_size(canonical->size());
  json = {text, canonical->copy(text, canonical->size())};
  return absl::OkStatus();
}

void Model::pack(const ModelState& state, std::uint8_t* packed) const {
  if (whole_ != nullptr) return pack_narrow(state, packed);
  if (game_.pack == nullptr) {
    std::memcpy(packed, state.data(), game_.packed_size);
    return;
  }
  guarded(GameCall{{&callee_, "pack"}, state.data()},
          [&] { game_.pack(model_, state.data(), packed); });
}

bool Model::unpack(const std::uint8_t* packed, ModelState& state) const {
  if (whole_ != nullptr) {
    if (!state.holds(game_.state_size)) state.clear(game_.state_size);
    return guarded(GameCall{{&callee_, "unpack_used"}}, [&] {
      return game_.unpack_used(model_, packed, packed + key_size(), state.data()) != 0;
    });
  }
  const bool is_overwritten = game_.unpack == nullptr && game_.packed_size == game_.state_size;
  if (!is_overwritten || !state.holds(game_.state_size)) state.clear(game_.state_size);
  if (game_.unpack == nullptr) {
    std::memcpy(state.data(), packed, game_.packed_size);
    return true;
  }
  return guarded(GameCall{{&callee_, "unpack"}, nullptr, nullptr, packed, 1},
                 [&] { return game_.unpack(model_, packed, state.data()) != 0; });
}

void Model::unpack_own(const std::uint8_t* packed, ModelState& state) const {
  if (unpack(packed, state)) return;
  guarded(GameCall{{&callee_, "unpack"}, nullptr, nullptr, packed, 1},
          [] { fail_guarded_call("refused what it packed itself"); });
}

Model::UsedForm Model::pack_used(const ModelState& state) const {
  if (whole_ != nullptr) return whole_->pack_used(state);
  thread_local Scratch scratch;
  char* const room = scratch.of_size(packed_size());
  auto* const key = reinterpret_cast<std::uint8_t*>(room);
  return guarded(GameCall{{&callee_, "pack_used"}, state.data()}, [&] {
    const lockstep_used_size used = game_.pack_used(model_, state.data(), key, key + key_size());
    require_of_game(used.key <= key_size() && used.unkeyed <= packed_size() - key_size(),
                    "packed more bytes than its packed_size");
    return UsedForm{{room, used.key}, {room + key_size(), used.unkeyed}};
  });
}

bool Model::unpack_used(const UsedForm& form, ModelState& state) const {
  if (whole_ != nullptr) return whole_->unpack_used(form, state);
  if (form.key.size() > key_size() || form.unkeyed.size() > packed_size() - key_size()) {
    return false;
  }
  // Wrong bytes may make the game read on, as far as the whole packed form.
  thread_local std::vector<std::uint8_t> room;
  if (room.size() < packed_size()) room.resize(packed_size());
  std::memcpy(room.data(), form.key.data(), form.key.size());
  std::memcpy(room.data() + key_size(), form.unkeyed.data(), form.unkeyed.size());
  if (!state.holds(game_.state_size)) state.clear(game_.state_size);
  const bool valid = guarded(GameCall{{&callee_, "unpack_used"}}, [&] {
    return game_.unpack_used(model_, room.data(), room.data() + key_size(), state.data()) != 0;
  });
  if (!valid) return false;
  const UsedForm again = pack_used(state);
  const auto equals_room = [](std::string_view bytes, const std::uint8_t* place) {
    return std::memcmp(bytes.data(), place, bytes.size()) == 0;
  };
  return again.key.size() == form.key.size() && again.unkeyed.size() == form.unkeyed.size() &&
         equals_room(again.key, room.data()) &&
         equals_room(again.unkeyed, room.data() + key_size());
}

std::shared_ptr<const Model> Model::narrowed(std::shared_ptr<const Model> whole,
                                             const ModelState& start, lockstep_used_size room) {
  std::shared_ptr<Model> model(new Model);
  model->callee_ = {whole->callee_.timeout,
                    [own = model.get()](const GuardedCall& call, const std::string& fault) {
                      return explain_failure(*own, static_cast<const GameCall&>(call), fault);
                    }};
  model->game_ = whole->game_;
  model->game_.key_size = room.key;
  model->game_.packed_size = room.key + room.unkeyed;
  model->game_.expand = nullptr;
  model->game_.unload = nullptr;
  model->model_ = whole->model_;
  model->description_ = whole->description_;
  model->scenario_identity_ = whole->scenario_identity_;
  model->identity_ = whole->identity_;
  model->whole_ = std::move(whole);
  std::vector<std::uint8_t> packed(model->packed_size());
  model->pack(start, packed.data());
  LOCKSTEP_CHECK(!model->outgrown());
  model->packed_start_ = std::move(packed);
  return model;
}

void Model::pack_narrow(const ModelState& state, std::uint8_t* packed) const {
  const UsedForm form = pack_used(state);
  if (form.key.size() > key_size() || form.unkeyed.size() > packed_size() - key_size()) {
    raise_to(largest_unkeyed_, form.unkeyed.size());
    raise_to(largest_key_, form.key.size());
    std::ranges::copy(packed_start_, packed);
    return;
  }
  std::memset(packed, 0, packed_size());
  std::memcpy(packed, form.key.data(), form.key.size());
  std::memcpy(packed + key_size(), form.unkeyed.data(), form.unkeyed.size());
}

std::optional<lockstep_used_size> Model::outgrown() const {
  const lockstep_used_size largest{largest_key_, largest_unkeyed_};
  if (largest.key == 0 && largest.unkeyed == 0) return std::nullopt;
  return largest;
}

void Model::fail(const ModelState& state, const Action* action, const char* fault) const {
  guarded(GameCall{{&callee_, "a traversal"}, state.data(), action},
          [&] { fail_guarded_call(fault); });
  std::abort();
}

void Model::reached(const ModelState& state, std::vector<std::uint64_t>& words) const {
  collect_marks({{&callee_, "reached"}, state.data()}, game_.reached, model_,
                description_.info.content.size(), words);
}

void Model::broken(const ModelState& state, std::vector<std::uint64_t>& words) const {
  collect_marks({{&callee_, "broken"}, state.data()}, game_.broken, model_,
                description_.info.invariants.size(), words);
}

bool Model::update_marks(const ModelState& state, StateMarks& marks,
                         std::vector<Action>& room) const {
  const GameStatus now = status(state);
  const std::uint64_t legal = now == GameStatus::running ? commands_while_running(state, room) : 0;
  bool has_changed = std::exchange(marks.status, now) != now;
  has_changed |= std::exchange(marks.legal, legal) != legal;
  GameCall call{{&callee_, "reached"}, state.data()};
  has_changed |=
      collect_marks(call, game_.reached, model_, description_.info.content.size(), marks.reached);
  call.function = "broken";
  has_changed |=
      collect_marks(call, game_.broken, model_, description_.info.invariants.size(), marks.broken);
  return has_changed;
}

std::uint64_t Model::coarse_key(const ModelState& state, int refinement) const {
  return guarded(GameCall{{&callee_, "coarse_key"}, state.data()},
                 [&] { return game_.coarse_key(model_, state.data(), refinement); });
}

std::size_t Model::expand(const std::uint8_t* parents, std::size_t count, int refinement,
                          lockstep_successors& out) const {
  if (game_.expand != nullptr) {
    return guarded(GameCall{{&callee_, "expand"}, nullptr, nullptr, parents, count, refinement},
                   [&] { return game_.expand(model_, parents, count, refinement, &out); });
  }
  // Kept for the next batch, since making a large state costs all its capacity.
  thread_local ModelState parent;
  thread_local ModelState next;
  thread_local std::vector<Action> room;
  thread_local Digest last_model;
  if (last_model != identity_) {
    last_model = identity_;
    parent = next = {};
  }
  out.count = 0;
  for (std::size_t index = 0; index < count; ++index) {
    unpack_own(parents + index * packed_size(), parent);
    const std::span<const Action> actions = legal(parent, room, refinement);
    if (actions.size() > out.capacity - out.count) return index;
    for (std::uint32_t choice = 0; choice < actions.size(); ++choice) {
      if (whole_ != nullptr) {
        unpack_own(parents + index * packed_size(), next);  // A copy would cost all the capacity.
      } else {
        next = parent;
      }
      if (execute_from(parent.data(), next, actions[choice], nullptr, "execute") == 0) {
        out.count -= choice;
        return index;
      }
      pack(next, out.packed + out.count * packed_size());
      out.parents[out.count] = static_cast<std::uint32_t>(index);
      out.choices[out.count] = choice;
      out.statuses[out.count++] = static_cast<std::uint8_t>(status(next));
    }
  }
  return count;
}

}  // namespace lockstep
