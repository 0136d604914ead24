#include <doctest/doctest.h>

#include <random>

#include "games/registry.h"
#include "oracle/model/compiled_game.h"
#include "traverse/space/model_audit.h"

namespace lockstep {

TEST_CASE("a batch gives what single steps give, in random states of every built-in game") {
  constexpr std::size_t kParents = 5;
  for (const lockstep_game* table : built_in_games()) {
    const auto model = CompiledGame::open(table, "").value()->load("").value();
    const std::size_t size = model->packed_size();
    const std::size_t capacity = kParents * model->max_actions();
    std::vector<std::uint8_t> parents(kParents * size), packed(capacity * size), statuses(capacity);
    std::vector<std::uint32_t> indexes(capacity), choices(capacity);
    std::vector<Action> room;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      CAPTURE(model->description().game);
      CAPTURE(seed);
      std::mt19937_64 random(seed);
      ModelState state = model->reset(seed);
      for (std::size_t step = 0; step < 20 * kParents; ++step) {
        const std::span<const Action> actions = model->legal(state, room);
        model->execute(state, actions[random() % actions.size()]);
        if (model->legal(state, room).empty()) state = model->reset(seed);
        model->pack(state, &parents[step / 20 * size]);
      }
      lockstep_successors out{capacity,       0, packed.data(), indexes.data(), choices.data(),
                              statuses.data()};
      REQUIRE(model->expand(parents.data(), kParents, LOCKSTEP_EXACT, out) == kParents);
      for (std::size_t parent = 0; parent < kParents; ++parent) {
        CHECK(audit_expansion(*model, parents.data(), parent, LOCKSTEP_EXACT, &out).ok());
      }
      packed[0] ^= 1;
      CHECK(!audit_expansion(*model, parents.data(), 0, LOCKSTEP_EXACT, &out).ok());
    }
  }
}

}  // namespace lockstep
