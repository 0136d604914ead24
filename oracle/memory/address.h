#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/caveat.h"
#include "base/status.h"
#include "oracle/memory/memory.h"
#include "oracle/memory/number_type.h"

namespace lockstep {

class Address;
class JsonNode;
class SymbolTable;
struct CType;
struct CValue;

/// What reading a map needs to know about the target.
struct MapContext {
  /// Takes "pointer" (a type) and "symbols" (files and {NAME: ADDRESS}) from a profile.
  void read(const JsonNode& profile);
  /// A number, in any spelling that an address may have.
  [[nodiscard]] std::uint64_t read_fixed(const JsonNode& node) const;
  /// What BANK:OFFSET means here.
  [[nodiscard]] absl::StatusOr<Address> in_bank(const Address& bank, std::uint64_t offset) const;
  void warn(Caveat caveat) const;

  NumberType pointer{.width = 4};
  /// A symbol of the program or a library, "MODULE!NAME", "MODULE!OFFSET" or a "$" name. An error
  /// says what is wrong with the name. May be empty.
  std::function<absl::StatusOr<Address>(const std::string&)> symbol;
  /// Compiles a C expression. Empty if there is no program.
  std::function<absl::StatusOr<CValue>(const std::string&, const MapContext&)> compile;
  /// The profile's names for fixed addresses.
  std::map<std::string, std::uint64_t, std::less<>> constants;
  std::shared_ptr<const SymbolTable> files;  ///< May be null.
  std::string system;                        ///< The console; empty if it is not known.
  /// BANK:OFFSET is OFFSET plus BANK shifted by this much; with 0, as bank.h says.
  std::optional<unsigned> bank_shift;
  /// Given the text before a colon: where that segment starts, if the shift is not what says it.
  std::function<std::optional<absl::StatusOr<Address>>(std::string_view)> segment_start;
  bool refuses_leading_zero = false;  ///< Otherwise "0106" is decimal, with a warning.
  /// All copies of a context share these.
  std::shared_ptr<std::vector<Caveat>> warnings = std::make_shared<std::vector<Caveat>>();
  /// Whether `@` and `#` have a meaning here.
  bool in_record = false;
  const CType* record_type = nullptr;  ///< What `@` points to, if that is known.
};

/// The record that is being read: `@` and `#` in an address.
struct RecordPlace {
  std::uint64_t address = 0;
  std::uint64_t index = 0;
};

/// An address or other number as a profile spells it: an integer, a string such as "0x15",
/// "players+0xC" or "[[players]+0x18]+4", where [X] is the pointer stored at X, or {"c": "..."}.
class Address {
 public:
  enum class Operation : std::uint8_t {
    number,
    in_module,
    variable,
    record,
    index,
    load_pointer,
    load_number,
    // Those with two operands, which are signed where that matters.
    add,
    subtract,
    times,
    divide,
    remainder,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
  };
  struct BinaryOperator {
    std::string_view spelling;
    Operation operation;
    int precedence;  ///< As in C, from 0 for the loosest.
  };
  static constexpr int kPrecedences = 6;
  [[nodiscard]] static std::span<const BinaryOperator> binary_operators();

  Address() : Address(0) {}
  explicit Address(std::uint64_t fixed) : steps_{{Operation::number, fixed}} {}
  /// A mistake is recorded in the node's document.
  [[nodiscard]] static Address read(const JsonNode& node, const MapContext& context);
  /// `@ + offset`.
  [[nodiscard]] static Address in_record(std::uint64_t offset);
  [[nodiscard]] static Address of_index() { return Address(Step{Operation::index}); }
  /// From Memory::module_base.
  [[nodiscard]] static Address in_module(std::uint32_t module, std::uint64_t offset) {
    return Address(Step{.operation = Operation::in_module, .operand = offset, .module = module});
  }
  /// From Memory::variable.
  [[nodiscard]] static Address of_variable(std::string name) {
    return Address(Step{.operation = Operation::variable, .name = std::move(name)});
  }

  /// Nothing if a pointer on the way is null, a module is not loaded or a variable is not set.
  absl::StatusOr<std::optional<std::uint64_t>> resolve(Memory& memory,
                                                       const RecordPlace& record = {}) const {
    // Most fields are at a fixed offset in their record.
    if (steps_.size() == 1 && steps_[0].operation == Operation::record) {
      return record.address + steps_[0].operand;
    }
    return evaluate(memory, record);
  }

  /// The address, if it is a plain number.
  [[nodiscard]] std::optional<std::uint64_t> fixed() const;
  /// The offset, if it is `@` plus a plain number.
  [[nodiscard]] std::optional<std::uint64_t> offset_in_record() const;
  [[nodiscard]] Address plus(std::uint64_t offset) const;
  [[nodiscard]] Address with(Operation operation, const Address& right) const;
  /// What is stored there.
  [[nodiscard]] Address pointer_at(const NumberType& type) const;
  [[nodiscard]] Address number_at(const NumberType& type) const;
  /// This address with `record` in the place of `@`, and any `index` in that of `#`.
  [[nodiscard]] Address within(const Address& record, std::optional<std::uint64_t> index) const;

 private:
  struct Step {
    Operation operation;
    std::uint64_t operand = 0;  // Added to what the operation gives.
    std::uint32_t module = 0;
    NumberType type;
    std::string name;
  };

  explicit Address(Step step) : steps_{std::move(step)} {}
  absl::StatusOr<std::optional<std::uint64_t>> evaluate(Memory& memory,
                                                        const RecordPlace& record) const;

  std::vector<Step> steps_;  // In postfix order.
};

/// "123", "0x7B" or "-5".
[[nodiscard]] std::optional<WideInteger> parse_number(std::string_view text);

/// Hex as debuggers show it, "$0106" or "0106h"; "03:DFD3", as bank.h says; or as parse_number.
[[nodiscard]] std::optional<std::uint64_t> parse_address(std::string_view text);

/// A JSON integer, or a string that parse_number takes.
[[nodiscard]] WideInteger read_number(const JsonNode& node);

/// A type's spelling, or "pointer".
[[nodiscard]] NumberType read_type(const JsonNode& node, const MapContext& context);

/// "0x001F", or "03:DFD3" in a bank.
[[nodiscard]] std::string address_text(std::uint64_t address);

}  // namespace lockstep
