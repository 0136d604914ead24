#include "canonical/state.h"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <limits>
#include <vector>

#include "canonical/canonical_json.h"
#include "canonical/diff.h"

namespace lockstep {
namespace {

struct Door {  // Out of key order on purpose.
  std::int16_t y;
  std::int16_t x;
  bool open;
};

enum class Mood : std::uint8_t { calm, angry };
constexpr std::array<std::string_view, 2> enum_names(Mood) { return {"calm", "an\"gry"}; }

struct Guard {
  Mood mood;
  std::uint16_t kills;
  std::int8_t Zone;
  static constexpr std::string_view kUnkeyed[] = {"kills"};
};

struct Fortress {
  std::uint64_t gold;
  std::array<Guard, 2> guards;
  std::uint32_t rng;
  std::int64_t debt;
  static constexpr std::string_view kHidden[] = {"rng"};
};

template <class State>
std::vector<std::uint8_t> packed_form(const State& state) {
  std::vector<std::uint8_t> bytes(kPackedSize<State>);
  pack(state, bytes.data());
  return bytes;
}

constexpr Fortress kFortress{std::numeric_limits<std::uint64_t>::max(),
                             {{{Mood::angry, 0x0102, -128}, {Mood::calm, 3, 7}}},
                             0x0A0B0C0D,
                             std::numeric_limits<std::int64_t>::min()};

TEST_CASE("a state hashes as the SHA-256 of its sorted-key JSON") {
  const Door door{.y = -2, .x = 7, .open = true};
  CHECK(to_json(door) == R"({"open":true,"x":7,"y":-2})");
  // From coreutils: printf '{"open":true,"x":7,"y":-2}' | sha256sum
  CHECK(state_hash(door).hex() ==
        "95332cb66898c478c69e66d0a2da37eec25d36845080c47ad50cd4e2b45e86ad");
}

TEST_CASE("hidden fields stay out of the JSON, and capitals sort first") {
  CHECK(to_json(kFortress) ==
        R"({"debt":-9223372036854775808,"gold":18446744073709551615,"guards":[)"
        R"({"Zone":-128,"kills":258,"mood":"an\"gry"},{"Zone":7,"kills":3,"mood":"calm"}]})");
  CHECK(field_roles<Fortress>().hidden == std::vector<std::string>{"/rng"});
  CHECK(field_roles<Fortress>().unkeyed == std::vector<std::string>{"/guards/*/kills"});
}

TEST_CASE("the packed form is little-endian, in name order, with unkeyed fields last") {
  const std::vector<std::uint8_t> expected = {
      0,    0,    0,    0,    0,    0,    0,    0x80,  // debt
      0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF,  // gold
      0x80, 1,    7,    0,                             // guards: Zone, mood
      0x0D, 0x0C, 0x0B, 0x0A,                          // rng
      2,    1,    3,    0};                            // guards: kills
  CHECK(packed_form(kFortress) == expected);
  CHECK(kKeySize<Fortress> == 24);
}

TEST_CASE("bytes that no state packs to are refused") {
  Door door{};
  CHECK(unpack(std::vector<std::uint8_t>{1, 0, 0, 0, 0}, door));
  CHECK_FALSE(unpack(std::vector<std::uint8_t>{2, 0, 0, 0, 0}, door));
  CHECK_FALSE(unpack(std::vector<std::uint8_t>{1, 0, 0, 0}, door));
}

TEST_CASE("any state survives packing, and its JSON is what printf and the parser give") {
  CHECK(rc::check([](std::uint64_t gold, std::int64_t debt, std::uint32_t rng, std::uint8_t shift) {
    Fortress state = kFortress;
    state.gold = gold >> (shift % 64);
    state.debt = debt >> (shift % 64);
    state.rng = rng;
    Fortress loaded{};
    RC_ASSERT(unpack(packed_form(state), loaded));
    RC_ASSERT(loaded.rng == rng);
    const std::string json = to_json(loaded);
    RC_ASSERT(field_at(json, "/gold").value() == std::to_string(state.gold));
    RC_ASSERT(field_at(json, "/debt").value() == std::to_string(state.debt));
    RC_ASSERT(canonical_state(json).value() == json);
  }));
}

TEST_CASE("a diff names the innermost fields, with absent ones and previous values") {
  const std::vector<FieldDifference> expected = {
      {"/a~1b", "1", "2", "0"},
      {"/gone", R"({"x":1})", std::nullopt, std::nullopt},
      {"/list/10", std::nullopt, "5", std::nullopt},
      {"/type", "[]", "{}", R"("},")"}};
  CHECK(diff_fields(R"({"a/b":1,"gone":{"x":1},"list":[0,0,0,0,0,0,0,0,0,0],"type":[]})",
                    R"({"a/b":2,"list":[0,0,0,0,0,0,0,0,0,0,5],"type":{}})",
                    R"({"a/b":0,"type":"},"})") == expected);
}

}  // namespace
}  // namespace lockstep
