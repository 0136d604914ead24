#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/memory/memory.h"
#include "oracle/memory/number_type.h"

namespace lockstep {

class JsonNode;

/// What reading a map needs to know about the target.
struct MapContext {
  /// Takes "pointer" (a type) and "symbols" ({NAME: ADDRESS}) from a profile, where it has them.
  void read(const JsonNode& profile);

  NumberType pointer{.width = 4};
  /// The program's own symbols, less Memory::symbol_base. May be empty.
  std::function<std::optional<std::uint64_t>(const std::string&)> symbol;
  /// The profile's names for fixed addresses.
  std::map<std::string, std::uint64_t, std::less<>> constants;
  /// Whether `@` and `#` have a meaning here.
  bool in_record = false;
};

/// The record that is being read: `@` and `#` in an address.
struct RecordPlace {
  std::uint64_t address = 0;
  std::uint64_t index = 0;
};

/// An address as a profile spells it: an integer, or a string such as "0x15", "players+0xC" or
/// "[[players]+0x18]+4", where [X] is the pointer stored at X.
class Address {
 public:
  Address() : Address(0) {}
  explicit Address(std::uint64_t fixed) : steps_{{Operation::number, fixed}} {}
  /// A mistake is recorded in the node's document.
  [[nodiscard]] static Address read(const JsonNode& node, const MapContext& context);
  /// `@ + offset`.
  [[nodiscard]] static Address in_record(std::uint64_t offset);

  /// Nothing if a pointer on the way is null.
  absl::StatusOr<std::optional<std::uint64_t>> resolve(Memory& memory,
                                                       const RecordPlace& record = {}) const;
  /// The address, if it is a plain number.
  [[nodiscard]] std::optional<std::uint64_t> fixed() const;
  [[nodiscard]] Address plus(std::uint64_t offset) const;
  /// This address with `record` in the place of `@`, and any `index` in that of `#`.
  [[nodiscard]] Address within(const Address& record, std::optional<std::uint64_t> index) const;

 private:
  friend class AddressParser;
  enum class Operation : std::uint8_t { number, symbol, record, index, add, subtract, times, load };
  struct Step {
    Operation operation;
    std::uint64_t operand = 0;
  };

  std::vector<Step> steps_;  // In postfix order.
  NumberType pointer_;
};

/// "123", "0x7B" or "-5".
[[nodiscard]] std::optional<WideInteger> parse_number(std::string_view text);
/// A JSON integer, or a string that parse_number takes.
[[nodiscard]] WideInteger read_number(const JsonNode& node);
/// A type's spelling, or "pointer".
[[nodiscard]] NumberType read_type(const JsonNode& node, const MapContext& context);
/// "0x1F".
[[nodiscard]] std::string address_text(std::uint64_t address);

}  // namespace lockstep
