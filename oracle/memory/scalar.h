#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "oracle/memory/address.h"

namespace lockstep {

/// What a Scalar holds now.
struct Reading {
  void append_to(std::string& json) const;
  bool operator==(const Reading&) const = default;

  WideInteger number = 0;
  /// Canonical JSON if it is not a number; lives as long as the Scalar.
  std::string_view text;
};

/// One typed value: an "address" or "offset" with a "type", or else "c", "register" or
/// "expression"; with any of "mask", "shift", "add", "as", "scale", "table" and "otherwise".
/// docs/value-maps.md says what each does.
class Scalar {
 public:
  Scalar() = default;
  Scalar(Address address, NumberType type, std::string place = "")
      : address_(std::move(address)), type_(type), place_(std::move(place)) {}
  /// Leaves it to the caller to refuse unknown keys. A mistake is recorded in the node's document.
  [[nodiscard]] static Scalar read(const JsonNode& node, const MapContext& context);

  /// The value of an expression, as a signed 64-bit number.
  [[nodiscard]] static Scalar computed(Address expression);
  /// The node's options apply. If `path` is not empty, this is that part of a larger value, and
  /// only the options that suit its type do.
  [[nodiscard]] static Scalar of_c(const CValue& value, const JsonNode& node,
                                   const MapContext& context, const std::string& path = "");

  /// Null if a pointer on the way is null.
  absl::StatusOr<Reading> get(Memory& memory, const RecordPlace& record = {}) const;
  /// Appends what get() gives, as JSON.
  absl::Status append_to(std::string& json, Memory& memory, const RecordPlace& record) const;
  /// Stores a number so that get() gives it back; bits outside the mask stay. A table is ignored.
  absl::Status set(Memory& memory, WideInteger number, const RecordPlace& record = {}) const;

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] const NumberType& type() const { return type_; }
  /// The same kind of value somewhere else.
  [[nodiscard]] Scalar at(Address address) const;
  [[nodiscard]] bool is_boolean() const { return is_boolean_; }
  /// Whether it is shown just as it is stored.
  [[nodiscard]] bool is_plain_number() const;
  [[nodiscard]] bool is_in_memory() const { return is_in_memory_; }
  [[nodiscard]] bool is_pointer() const { return is_pointer_; }
  /// The least and the greatest number that it can store.
  [[nodiscard]] std::pair<WideInteger, WideInteger> range() const;
  /// Of a C enumeration; else empty.
  [[nodiscard]] std::vector<std::pair<WideInteger, std::string>> enumerators() const;
  /// The same value, but an enumeration gives its number.
  [[nodiscard]] Scalar as_number() const;
  /// Whether it can be this JSON value, which is not a number.
  [[nodiscard]] bool can_be(std::string_view json) const;

 private:
  struct Result {
    WideInteger number = 0;
    std::string text;
  };
  static Result read_result(const JsonNode& node);
  void read_options(const JsonNode& node);
  void read_form(const JsonNode& node);
  void sort_table();
  void read_table(const JsonNode& node);
  absl::StatusOr<Reading> interpret(WideInteger stored) const;
  absl::StatusOr<Reading> scaled(WideInteger bits) const;

  Address address_;
  NumberType type_;
  WideInteger mask_ = -1;
  int shift_ = 0;
  std::int64_t add_ = 0;
  std::int64_t scale_ = 0;  // Of a float; 0 keeps its bits.
  bool is_boolean_ = false;
  bool is_in_memory_ = true;  // Otherwise the address is the value.
  bool is_pointer_ = false;
  bool is_c_boolean_ = false;
  bool is_enumeration_ = false;  // The table has its names.
  std::uint8_t bits_ = 0;        // Of a bit field.
  bool is_signed_field_ = false;
  std::vector<std::pair<WideInteger, Result>> table_;  // Sorted.
  std::optional<Result> otherwise_;
  std::string place_;
};

/// Refuses any key but a Scalar's and these.
void allow_scalar_keys(const JsonNode& node, std::initializer_list<std::string_view> others);

/// The "address" or the "offset" of a value.
[[nodiscard]] Address read_location(const JsonNode& node, const MapContext& context);

}  // namespace lockstep
