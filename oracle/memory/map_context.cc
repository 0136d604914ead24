#include <algorithm>

#include "base/json_document.h"
#include "oracle/memory/address.h"
#include "oracle/memory/bank.h"
#include "oracle/memory/symbol_table.h"

namespace lockstep {

void MapContext::read(const JsonNode& profile) {
  if (const JsonNode type = profile["pointer"]; type.exists()) pointer = read_type(type, *this);
  refuses_leading_zero = profile["version"].integer_or(1) >= 2;
  const auto table = std::make_shared<SymbolTable>();
  files = table;
  const JsonNode symbols = profile["symbols"];
  const std::vector<JsonNode> entries =
      symbols.is(JsonNode::Kind::array) ? symbols.items() : std::vector{symbols};
  for (const JsonNode& entry : entries) {
    if (entry.is(JsonNode::Kind::string)) {
      table->load(entry, *this);
      continue;
    }
    for (const JsonNode& member : entry.members()) constants[member.key()] = read_fixed(member);
  }
}

std::uint64_t MapContext::read_fixed(const JsonNode& node) const {
  if (!node.is(JsonNode::Kind::string)) return static_cast<std::uint64_t>(read_number(node));
  MapContext without_names = *this;
  without_names.symbol = nullptr;
  without_names.constants.clear();
  const std::optional<std::uint64_t> number = Address::read(node, without_names).fixed();
  if (!number) node.fail("expected a fixed number");
  return number.value_or(0);
}

absl::StatusOr<Address> MapContext::in_bank(const Address& bank, std::uint64_t offset) const {
  if (bank_shift.value_or(0) != 0) {
    return bank.with(Address::Operation::shift_left, Address(*bank_shift)).plus(offset);
  }
  // Only a Game Boy's video and cartridge RAM begin with a bank 0 that can be switched away.
  const bool is_switched = system == "gb" && offset >= 0x8000 && offset < 0xC000;
  const std::optional<std::uint64_t> number = bank.fixed();
  if (number == 0 && !is_switched) return Address(offset);
  if (!bank_shift)
    return bad_input("this runtime knows no banks or segments; write the whole address");
  if (!number || number > 0xFFFF || offset > UINT32_MAX) return bad_input("there is no such bank");
  return Address(lockstep::in_bank(*number, offset));
}

void MapContext::warn(Caveat caveat) const {
  if (std::ranges::count(*warnings, caveat) == 0) warnings->push_back(std::move(caveat));
}

}  // namespace lockstep
