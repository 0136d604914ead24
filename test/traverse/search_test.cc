#include "traverse/search/search.h"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <random>

#include "base/os/file.h"
#include "test/traverse/graph_space.h"

namespace lockstep {
namespace {

constexpr MemoryPlan kRoomyPlan{1, 64 << 20, 1 << 20, 1 << 20};
// Every table, buffer and array overflows at once.
constexpr MemoryPlan kStarvedPlan{3, 1, 1, 1};
constexpr std::uint32_t kGraphMarks = 4;

SearchResult search_graph(const TestGraph& graph, RecordLayout layout, const MemoryPlan& plan,
                          const SearchOptions& options = {}) {
  const auto scratch = TemporaryFolder::create();
  Cluster alone;
  SearchContext context(alone, plan, scratch->path());
  GraphSpace space(graph, layout, plan.workers);
  return search(context, space, options).value();
}

TestGraph random_graph(std::uint32_t size, std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto below = [&](std::uint32_t bound) {
    return static_cast<std::uint32_t>(random() % bound);
  };
  const std::uint32_t rarity = 6 + below(60);
  const std::uint32_t reach = 2 + below(size);
  TestGraph graph(size);
  for (std::uint32_t id = 0; id < size; ++id) {
    GraphNode& node = graph[id];
    const std::uint32_t outcome = below(rarity);
    node.status = outcome > 2    ? GameStatus::running
                  : outcome == 0 ? GameStatus::won
                                 : GameStatus::lost;
    node.marks = below(rarity) == 0 ? 1U << below(kGraphMarks) : 0;
    for (std::uint32_t left = below(4) + (id < 4 ? 2 : 0); left > 0; --left) {
      node.edges.push_back(std::min(size - 1, id - std::min(id, reach / 3) + below(reach)));
    }
  }
  return graph;
}

// The definitions, written as plainly as possible: a queue, and loops until nothing changes.
struct NaiveSearch {
  NaiveSearch(const TestGraph& nodes, std::uint64_t max_depth)
      : graph(nodes),
        depth(nodes.size(), NearestState::kNever),
        can_win(nodes.size()),
        can_lose(nodes.size()) {
    depth[0] = 0;
    order.push_back(0);
    for (std::size_t next = 0; next < order.size(); ++next) {
      const std::uint32_t id = order[next];
      can_lose[id] = graph[id].status == GameStatus::lost;
      can_win[id] =
          graph[id].status == GameStatus::won || (!can_lose[id] && depth[id] == max_depth);
      if (can_win[id] || can_lose[id]) continue;
      expanded.push_back(id);
      for (const std::uint32_t to : graph[id].edges) {
        if (depth[to] == NearestState::kNever) order.push_back(to);
        depth[to] = std::min(depth[to], depth[id] + 1);
      }
    }
    while (spread(can_win) || spread(can_lose)) {
    }
  }

  bool spread(std::vector<bool>& can) const {
    const std::vector<bool> before = can;
    for (const std::uint32_t id : expanded) {
      for (const std::uint32_t to : graph[id].edges) can[id] = can[id] || can[to];
    }
    return can != before;
  }

  [[nodiscard]] bool is_softlock(std::uint32_t id) const {
    return graph[id].status == GameStatus::running && !can_win[id];
  }

  // The nearest states have only their depth.
  [[nodiscard]] SearchResult result() const {
    SearchResult result;
    Traps& traps = result.traps.emplace(Traps{});
    for (const std::uint32_t id : order) {
      for (std::uint32_t mark = 0; mark < kGraphMarks; ++mark) {
        if ((graph[id].marks >> mark & 1) != 0) result.first[mark].offer(depth[id], "");
      }
      if (graph[id].status == GameStatus::lost) continue;
      result.states_by_depth.resize(depth[id] + 1);
      result.wins_by_depth.resize(depth[id] + 1);
      ++result.states_by_depth.back();
      result.wins_by_depth.back() += graph[id].status == GameStatus::won;
      if (graph[id].status == GameStatus::won) result.first[kWinMark].offer(depth[id], "");
      if (!is_softlock(id)) continue;
      traps.merge(
          {1, !can_lose[id], {depth[id]}, {can_lose[id] ? NearestState::kNever : depth[id]}});
    }
    for (const std::uint32_t id : expanded) {
      result.transitions += graph[id].edges.size();
      for (std::size_t choice = 0; choice < graph[id].edges.size(); ++choice) {
        const std::uint32_t to = graph[id].edges[choice];
        if (!can_win[id] || !is_softlock(to)) continue;
        traps.crossings[encode(Command{std::to_string(choice)})].merge(
            {1, !can_lose[to], {depth[id]}});
      }
    }
    return result;
  }

  // Plays the nearest's path, clears all but its depth, and returns the node at its end.
  std::uint32_t follow(NearestState& nearest) const {
    std::uint32_t id = 0;
    RC_ASSERT(nearest.path.value().size() == nearest.depth);
    for (const Command& command : *nearest.path) {
      RC_ASSERT(graph[id].status == GameStatus::running);
      id = graph[id].edges.at(std::stoul(command.name));
    }
    nearest = {nearest.depth};
    return id;
  }

  void check(SearchResult found) const {
    for (auto& [mark, nearest] : found.first) {
      const GraphNode& end = graph[follow(nearest)];
      const bool shows_it =
          mark == kWinMark ? end.status == GameStatus::won : (end.marks >> mark & 1) != 0;
      RC_ASSERT(shows_it);
    }
    Traps& traps = found.traps.value();
    if (traps.softlocks > 0) RC_ASSERT(is_softlock(follow(traps.nearest_softlock)));
    if (traps.stuck > 0) {
      const std::uint32_t end = follow(traps.nearest_stuck);
      RC_ASSERT(is_softlock(end) && !can_lose[end]);
    }
    for (auto& [command, crossing] : traps.crossings) {
      const std::uint32_t from = follow(crossing.source);
      const std::uint32_t to = graph[from].edges.at(std::stoul(decode<Command>(command)->name));
      RC_ASSERT(can_win[from] && is_softlock(to));
    }
    const SearchResult expected = result();
    RC_ASSERT(found.states_by_depth == expected.states_by_depth);
    RC_ASSERT(found.wins_by_depth == expected.wins_by_depth);
    RC_ASSERT(found.transitions == expected.transitions);
    RC_ASSERT(encode(found.first) == encode(expected.first));
    RC_ASSERT(traps.softlocks == expected.traps->softlocks);
    RC_ASSERT(traps.stuck == expected.traps->stuck);
    RC_ASSERT(encode(traps) == encode(*expected.traps));
  }

  const TestGraph& graph;
  std::vector<std::uint64_t> depth;
  std::vector<bool> can_win;
  std::vector<bool> can_lose;
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> expanded;
};

TEST_CASE("the search agrees with a naive one on random graphs, in memory and on disk") {
  CHECK(rc::check([](std::uint32_t seed) {
    const TestGraph graph = random_graph(1 + seed % (seed % 8 == 0 ? 3000 : 200), seed);
    const std::size_t key_size = *rc::gen::element(4, 8, 9, 40, 101, 130);
    const RecordLayout layout(key_size + *rc::gen::element(0, 1, 20, 97), key_size);
    SearchOptions options;
    if (*rc::gen::element(false, false, true)) options.max_depth = *rc::gen::inRange(0, 12);

    const SearchResult found = search_graph(graph, layout, kRoomyPlan, options);
    NaiveSearch(graph, options.max_depth.value_or(NearestState::kNever)).check(found);
    RC_ASSERT(encode(search_graph(graph, layout, kStarvedPlan, options)) == encode(found));
    options.compresses = false;
    if (layout.size() > 90)
      RC_ASSERT(encode(search_graph(graph, layout, kRoomyPlan, options)) == encode(found));
  }));
}

TEST_CASE("of many equally short ways, the witness is the same with and without compression") {
  for (std::uint32_t ways = 2; ways < 40; ways += 5) {
    TestGraph graph(ways + 2);
    graph.back().status = GameStatus::won;
    for (std::uint32_t id = 1; id <= ways; ++id) {
      graph[0].edges.push_back(id);
      graph[id].edges = {ways + 1};
    }
    SearchOptions plain;
    plain.compresses = false;
    CHECK(encode(search_graph(graph, {101, 101}, kRoomyPlan)) ==
          encode(search_graph(graph, {101, 101}, kRoomyPlan, plain)));
  }
}

TEST_CASE("a level that overflows the table on disk is merged in parts") {
  TestGraph graph(6000);
  graph[5999].status = GameStatus::won;
  for (std::uint32_t id = 1; id < 5000; ++id) {
    graph[0].edges.push_back(id);
    graph[id].edges = {id % 2 == 0 ? id / 2 : id, 5000 + id % 1000};
  }
  const SearchResult found = search_graph(graph, {5, 4}, kStarvedPlan);
  CHECK(found.states_by_depth == std::vector<std::uint64_t>{1, 4999, 1000});
  NaiveSearch(graph, NearestState::kNever).check(found);
}

TEST_CASE("a win is found at the end of a long backward chain") {
  // A corridor that can be walked both ways, with the exit beside its start and a pit at its end.
  constexpr std::uint32_t kLength = 20'000;
  TestGraph graph(kLength + 2);
  for (std::uint32_t id = 0; id < kLength; ++id) {
    graph[id].edges = {id + 1, id == 0 ? kLength + 1 : id - 1};
  }
  graph[kLength + 1].status = GameStatus::won;
  const SearchResult found = search_graph(graph, {4, 4}, kRoomyPlan);
  CHECK(found.traps->softlocks == 1);
  CHECK(found.traps->nearest_stuck.path->size() == kLength);
}

}  // namespace
}  // namespace lockstep
