// A program of its own, since it replaces the global allocator.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cstdlib>
#include <new>

#include "games/registry.h"
#include "oracle/model/compiled_game.h"

namespace {

std::size_t allocations = 0;

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
// A sanitizer's own version would not call the one above.
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return operator new(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace lockstep {

TEST_CASE("listing, stepping and hashing allocate nothing in any built-in game") {
  for (const lockstep_game* table : built_in_games()) {
    const std::size_t at_start = allocations;
    const auto model = CompiledGame::open(table, "").value()->load("").value();
    CAPTURE(model->description().game);
    REQUIRE(allocations > at_start);
    const ModelState start = model->reset(1);
    ModelState state = start;
    std::vector<Action> room(model->max_actions());
    std::string values(table->max_values_size, ' ');
    REQUIRE(model->values(state, values).ok());
    const lockstep_event_sink sink{nullptr, [](void*, const Event*) {}};

    const std::size_t before = allocations;
    Tick ticks = 0;
    for (std::size_t step = 0; step < 5000; ++step) {
      if (model->legal(state, room).empty()) state = start;
      const std::span<const Action> actions = model->legal(state, room);
      ticks += model->execute(state, actions[step * 7919 % actions.size()], &sink);
      model->values(state, values).IgnoreError();
      static_cast<void>(sha256(values));
    }
    const std::size_t after = allocations;
    CHECK(after == before);
    CHECK(ticks >= 5000);
  }
}

}  // namespace lockstep
