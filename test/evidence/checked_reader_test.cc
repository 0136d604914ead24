#include "evidence/checked_reader.h"

#include <doctest/doctest.h>

#include <limits>

#include "base/json_writer.h"
#include "evidence/import_result.h"

namespace lockstep {
namespace {

constexpr std::string_view kSixBytes = "\x01\x02\xFE\xFF\xFF\xFF";

TEST_CASE("a checked reader reads both byte orders") {
  CheckedReader little(kSixBytes, "a.bin", ByteOrder::little);
  CHECK(little.u16() == 0x0201);
  CHECK(little.s32() == -2);
  CHECK(little.remaining() == 0);
  CheckedReader big(kSixBytes, "a.bin", ByteOrder::big);
  CHECK(big.u32() == 0x0102FEFF);
  CHECK(big.s16() == -1);
  CHECK(big.at(2).s8() == -2);
  CHECK(big.at(0).u16(ByteOrder::little) == 0x0201);
  CHECK(big.ok());
}

TEST_CASE("a checked reader keeps its first refusal and then reads nothing") {
  CheckedReader reader(kSixBytes, "a.bin", ByteOrder::big);
  CHECK(reader.at(3).u32() == 0);
  CHECK(reader.at(0).u8() == 0);
  reader.fail(1, "later");
  CHECK(message_of(reader.status()) ==
        "a.bin: offset 0x3: a field needs 4 bytes, but the data ends at 0x6");
  CHECK(!ImportResult().add_source(reader).ok());
}

TEST_CASE("a checked reader's bounds do not wrap around") {
  constexpr std::uint64_t kHuge = std::numeric_limits<std::uint64_t>::max();
  CheckedReader reader(kSixBytes, "a.bin", ByteOrder::big);
  CHECK(reader.holds(6, 0));
  CHECK(!reader.holds(7, 0));
  CHECK(!reader.holds(kHuge, 2));
  CHECK(reader.at(2).bytes(kHuge).empty());
  CHECK(!reader.ok());
}

TEST_CASE("a checked reader says what it expected and found") {
  CheckedReader reader("NEZ", "a.nes", ByteOrder::little);
  reader.expect("NES", "the signature");
  CHECK(message_of(reader.status()) ==
        "a.nes: offset 0x0: expected the signature (4e4553), found 4e455a");
}

TEST_CASE("an import result cites its source and the bytes that were not understood") {
  CheckedReader reader("abc", "folder/a.bin", ByteOrder::little);
  reader.skip(1);
  reader.u8();
  ImportResult result{.parser = "test", .parser_version = 2, .schema_version = 3};
  result.warn(reader, 2, "odd");
  REQUIRE(result.add_source(reader).ok());
  JsonWriter json;
  result.write_fields(json);
  // The hash of "abc" in FIPS 180-2, appendix B.1.
  const std::string hash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  CHECK(
      json.text() ==
      R"("format":"lockstep-import","version":1,"parser":"test","parser_version":2,)"
      R"("schema_version":3,"sources":[{"name":"a.bin","size":3,"sha256":")" +
          hash + R"(","unknown":[{"offset":0,"size":1},{"offset":2,"size":1}]}],)" +
          R"("evidence":["sha256:)" + hash +
          R"("],"warnings":[{"source":"a.bin","offset":2,"message":"odd"}],"omitted_warnings":0)");
  CHECK(result.unknown_bytes() == 2);
}

TEST_CASE("an import result counts the warnings that it cannot keep") {
  const CheckedReader reader("", "a.bin", ByteOrder::little);
  ImportResult result;
  for (std::size_t at = 0; at < ImportResult::kMaxWarnings + 5; ++at)
    result.warn(reader, at, "odd");
  CHECK(result.warnings.size() == ImportResult::kMaxWarnings);
  CHECK(result.omitted_warnings == 5);
}

}  // namespace
}  // namespace lockstep
