#include "replay/judge/comparison.h"

#include <doctest/doctest.h>

#include "replay/judge/comparison_gaps.h"
#include "replay/judge/verdict.h"

namespace lockstep {
namespace {

// The rows of "What an absent key means" in docs/protocol.md.
struct KeyRow {
  KeySet key;
  std::string pointer;
  std::string empty;
  std::string one;
  std::string other;
};

const std::vector<KeyRow> kKeyRows = {
    {key::kStatus, "/@status", "running", "won", "lost"},
    {key::kEvents, "/@events", "[]", R"([{"type":"a"}])", R"([{"type":"b"}])"},
    {key::kScene, "/@scene", "", R"("cave")", "7"},
    {key::kLegal, "/@legal", "[]", R"(["go"])", R"(["go","jump"])"},
    {key::kReached, "/@reached", "[]", R"(["key"])", R"(["door"])"},
    {key::kBroken, "/@broken", "[]", R"(["fuel"])", R"(["wall"])"},
};

Reply state_reply(const std::string& values = R"({"x":1})") {
  return {.tick = 1, .values = values, .hash = sha256(values)};
}

Reply reply_with(KeySet key, const std::string& text) {
  Reply reply = state_reply();
  if (key == key::kEvents) reply.events = text;
  if (key == key::kScene) reply.scene = text;
  if (key == key::kLegal) reply.legal = text;
  if (key == key::kReached) reply.reached = text;
  if (key == key::kBroken) reply.broken = text;
  for (const GameStatus status : {GameStatus::running, GameStatus::won, GameStatus::lost}) {
    if (key == key::kStatus && text == name_of(status)) reply.status = status;
  }
  return reply;
}

std::string differing(const Reply& expected, const Reply& actual, KeySet keys,
                      const FieldMask& mask = {}) {
  const std::optional<Divergence> found =
      compare_replies(expected, actual, mask, {}, keys).divergence;
  std::string paths;
  for (const FieldDifference& field :
       found ? fields_and_hash(*found) : std::vector<FieldDifference>()) {
    paths += field.path;
  }
  return paths;
}

TEST_CASE("each optional key, present and absent on each side") {
  for (const KeyRow& row : kKeyRows) {
    const std::vector<std::string> texts = {"", row.empty, row.one, row.other};
    for (const std::string& left : texts) {
      for (const std::string& right : texts) {
        CAPTURE(row.pointer);
        CAPTURE(left);
        CAPTURE(right);
        const Reply expected = reply_with(row.key, left);
        const Reply actual = reply_with(row.key, right);
        const bool mean_the_same =
            (left.empty() ? row.empty : left) == (right.empty() ? row.empty : right);
        const bool both_give_it = !left.empty() && !right.empty();
        CHECK(differing(expected, actual, key::kAll) == (mean_the_same ? "" : row.pointer));
        CHECK(differing(expected, actual, 0) ==
              (both_give_it && !mean_the_same ? row.pointer : ""));
        CHECK(differing(expected, actual, key::kAll, *FieldMask::parse({}, {row.pointer})).empty());
        CHECK(differing(expected, actual, key::kAll, *FieldMask::parse({}, {"/*"})) ==
              (mean_the_same ? "" : row.pointer));
      }
    }
  }
}

TEST_CASE("the tick, a refusal, the values and the hash, on each side") {
  const Reply plain = state_reply();
  Reply later = plain;
  later.tick = 2;
  Reply refused;
  refused.refuse("illegal_command", "no");
  Reply false_hash = plain;
  false_hash.hash = sha256("other");
  const Reply same_hash{.tick = 1, .hash = plain.hash};
  const Reply other_hash{.tick = 1, .hash = false_hash.hash};
  const std::vector<std::pair<Reply, std::string>> rows = {
      {plain, ""},
      {later, "/@tick"},
      {refused, "/@error"},
      {state_reply(R"({"x":2})"), "/x"},
      {state_reply(R"({"x":1,"y":0})"), "/y"},
      {false_hash, "/@hash"},
      {same_hash, ""},
      {other_hash, "/@hash"},
  };
  for (const auto& [reply, paths] : rows) {
    CHECK(differing(plain, reply, key::kAll) == paths);
    CHECK(differing(reply, plain, key::kAll) == paths);
  }
  // Both claim the same hash, but the one side that shows its values does not have that state.
  CHECK(differing(other_hash, false_hash, key::kAll) == "/@hash");
  CHECK(differing(false_hash, other_hash, key::kAll) == "/@hash");
  CHECK(differing(plain, later, key::kAll, *FieldMask::parse({"/@status"}, {"/*"})) == "/@tick");
}

TEST_CASE("silence is a caveat until that side gives the key, and then a divergence") {
  const FieldMask mask;
  for (const KeyRow& row : kKeyRows) {
    if (row.key == key::kBroken) continue;
    for (const bool expected_is_silent : {true, false}) {
      CAPTURE(row.pointer);
      ComparisonGaps gaps(mask);
      const Reply silent = state_reply();
      const Reply said = reply_with(row.key, row.one);
      CHECK(gaps.observe(expected_is_silent ? silent : said, expected_is_silent ? said : silent,
                         true, gaps.shared_keys()) == row.key);
      CHECK(gaps.upheld_doubts() == 0);
      const std::vector<Caveat> caveats = gaps.caveats("left", "right");
      REQUIRE(caveats.size() == 1);
      CHECK(caveats[0].text.find(expected_is_silent ? "left" : "right") != std::string::npos);
      CHECK(caveats[0].text.find(row.pointer.substr(2)) != std::string::npos);
      gaps.observe(said, said, true, gaps.shared_keys());
      CHECK(gaps.upheld_doubts() == row.key);
    }
  }
  CHECK(ComparisonGaps(mask).shared_keys() == key::kBroken);
}

TEST_CASE("a verdict starts as unverified, and orders its codes as 2, 3, 1, 4") {
  const Caveat mild{Caveat::Kind::skipped, "a"};
  const Caveat grave{Caveat::Kind::skipped, "b", true};
  judge::Verdict verdict;
  CHECK(verdict.exit_code() == ExitCode::inconclusive);
  CHECK(verdict.add_evidence().add_caveats({&mild, 1}).exit_code() == ExitCode::passed);
  CHECK(judge::Verdict(verdict).add_part({}).exit_code() == ExitCode::inconclusive);
  CHECK(verdict.add_caveats({&grave, 1}).exit_code() == ExitCode::inconclusive);
  CHECK(verdict.add_finding().exit_code() == ExitCode::finding);
  CHECK(verdict.add_error(runtime_failure("x")).exit_code() == ExitCode::runtime_failed);
  CHECK(verdict.add_error(bad_input("x")).exit_code() == ExitCode::bad_input);
}

}  // namespace
}  // namespace lockstep
