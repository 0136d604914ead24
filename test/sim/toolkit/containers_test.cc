#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "canonical/state.h"
#include "sim/toolkit/bit_set.h"
#include "sim/toolkit/fixed_string.h"
#include "sim/toolkit/fixed_vector.h"
#include "sim/toolkit/optional.h"
#include "sim/toolkit/pool.h"
#include "sim/toolkit/variant.h"

// The standard library's containers are the reference for behaviour.
namespace lockstep::containers_test {

using Bytes = std::vector<std::uint8_t>;
enum class Mood : std::uint8_t { calm, quoted };
constexpr std::array<std::string_view, 2> enum_names(Mood) { return {"calm", "\"odd\""}; }

struct Guard {
  static constexpr std::string_view kName = "guard";
  static constexpr std::string_view kHidden[] = {"plan"};
  static constexpr std::string_view kUnkeyed[] = {"steps"};
  std::int8_t x;
  std::uint8_t plan;
  std::uint8_t steps;
};

struct World {
  FixedVector<Guard, 2> queue;
  Pool<Guard, 3> pool;
  std::optional<Guard> boss;
  std::optional<std::uint8_t> target;
  std::variant<std::monostate, Guard, Mood> held;
  FixedString<4> name;
  BitSet<10> doors;
};

template <class T>
Bytes packed(const T& value) {
  Bytes bytes(kPackedSize<T>, 0xEE);
  pack(value, bytes.data());
  return bytes;
}

World busy_world() {
  World world{.queue = {{1, 2, 3}}, .boss = Guard{7, 8, 9}, .held = Guard{-1, 11, 12}};
  world.pool.put(1, {4, 5, 6});
  world.name = FixedString<4>("é\n");
  world.doors = {0, 9};
  return world;
}

TEST_CASE("containers write only what is in use, less hidden fields") {
  CHECK(to_json(World{}) ==
        R"({"boss":null,"doors":[],"held":{"0":{}},"name":"","pool":[],"queue":[],"target":null})");
  CHECK(to_json(busy_world()) ==
        R"({"boss":{"steps":9,"x":7},"doors":[0,9],"held":{"guard":{"steps":12,"x":-1}},)"
        R"("name":"é\n","pool":[null,{"steps":6,"x":4}],"queue":[{"steps":3,"x":1}],)"
        R"("target":null})");
  CHECK(to_json(decltype(World::held){Mood::quoted}) == R"({"2":"\"odd\""})");
}

TEST_CASE("containers pack keyed bytes first, with zeros for unused room") {
  const Bytes expected = {1, 8,    7,                    // boss
                          1, 2,                          // doors
                          1, 11,   0xFF,                 // held
                          3, 0xC3, 0xA9, '\n', 0,        // name
                          2, 0,    0,    5,    4, 0, 0,  // pool
                          1, 2,    1,    0,    0,        // queue
                          0, 0,                          // target
                          9, 12,   0,    6,    0, 3, 0};
  CHECK(packed(busy_world()) == expected);
  CHECK(kKeySize<World> == expected.size() - 7);
  const FieldRoles roles = field_roles<World>();
  CHECK(roles.hidden == std::vector<std::string>{"/boss/plan", "/held/guard/plan", "/pool/*/plan",
                                                 "/queue/*/plan"});
  CHECK(roles.unkeyed == std::vector<std::string>{"/boss/steps", "/held/guard/steps",
                                                  "/pool/*/steps", "/queue/*/steps"});
}

TEST_CASE("what was removed from a container leaves no mark") {
  World world = busy_world();
  world.queue.pop_back();
  world.pool.erase(1);
  world.boss.reset();
  world.held = std::monostate{};
  world.name.pop_back();
  world.name.pop_back();
  world.doors.clear();
  CHECK(packed(world) == Bytes(kPackedSize<World>));
  CHECK(to_json(world) == to_json(World{}));
}

TEST_CASE("containers unpack only bytes that they would pack") {
  int refused = 0;
  for (const World& origin : {World{}, busy_world()}) {
    for (std::size_t at = 0; at < kPackedSize<World>; ++at) {
      for (const std::uint8_t byte : {0, 1, 2, 3, 4, 0x80, 0xFF}) {
        Bytes bytes = packed(origin);
        bytes[at] = byte;
        World world = busy_world();
        const bool accepted = unpack(bytes, world);
        refused += !accepted;
        CHECK((accepted ? packed(world) == bytes : bytes != packed(origin)));
      }
    }
  }
  CHECK(refused > 100);
}

TEST_CASE("a FixedString refuses what does not fit or is not UTF-8") {
  FixedString<4> text("ab");
  CHECK_FALSE(text.append("€"));
  CHECK_FALSE(text.append("\xC3"));
  CHECK_FALSE(text.assign("abcde"));
  CHECK(text.view() == "ab");
  CHECK(text.append("é"));
  CHECK(text.assign(text.view().substr(1)));
  CHECK(text.view() == "bé");
}

TEST_CASE("a FixedVector behaves as a std::vector") {
  std::mt19937 random(1);
  FixedVector<int, 6> vector;
  std::vector<int> reference;
  const auto is_odd = [](int value) { return value % 2 != 0; };
  for (int value = 0; value < 2000; ++value) {
    const std::size_t choice = random() % 8;
    const std::size_t at = random() % (reference.size() + 1);
    if (choice < 3) {
      REQUIRE(vector.try_push_back(value) == (reference.size() < 6));
      if (reference.size() < 6) reference.push_back(value);
    } else if (choice < 5 && !vector.full()) {
      vector.insert_at(at, value);
      reference.insert(reference.begin() + at, value);
    } else if (choice == 5 && at < reference.size()) {
      vector.erase_at(at);
      reference.erase(reference.begin() + at);
    } else if (choice == 6) {
      REQUIRE(vector.erase_if(is_odd) == std::erase_if(reference, is_odd));
    } else {
      vector.resize(value % 7);
      reference.resize(value % 7);
    }
    REQUIRE(std::ranges::equal(vector, reference));
  }
}

TEST_CASE_TEMPLATE("a BitSet behaves as a std::set", Set, BitSet<3>, BitSet<17>, BitSet<64>,
                   BitSet<256>, BitSet<259>) {
  std::mt19937 random(2);
  Set set;
  std::set<std::size_t> reference;
  for (int round = 0; round < 500; ++round) {
    const std::size_t index = random() % Set::size();
    set.flip(index);
    if (reference.erase(index) == 0) reference.insert(index);
    Set copy = ~set;
    REQUIRE(copy.count() == Set::size() - reference.size());
    REQUIRE(((copy | set).all() && (copy & set).none() && (copy ^ set).all()));
    REQUIRE(unpack(packed(set), copy));
    REQUIRE(std::ranges::equal(copy, reference));
  }
  CHECK(kPackedSize<Set> == (Set::size() + 7) / 8);
}

TEST_CASE("a Pool keeps ids stable and hands out the lowest free one") {
  std::mt19937 random(3);
  Pool<int, 70> pool;
  std::map<std::size_t, int> reference;
  for (int value = 0; value < 2000; ++value) {
    if (const std::size_t id = random() % 200; reference.erase(id) != 0) {
      pool.erase(id);
      REQUIRE(pool.find(id) == nullptr);
    } else {
      std::size_t lowest = 0;
      while (reference.contains(lowest)) ++lowest;
      REQUIRE(pool.add(value).value_or(70) == lowest);
      if (lowest < 70) reference[lowest] = value;
    }
    REQUIRE(pool.size() == reference.size());
  }
  for (const auto id : pool.ids()) {
    CHECK(pool[id] == reference.at(id));
    pool.erase(id);
  }
  const Pool<int, 70> unused;
  CHECK((pool == unused));
}

}  // namespace lockstep::containers_test
