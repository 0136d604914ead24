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

/// One typed value in memory: {"address" or "offset","type","mask","shift","add","as","scale",
/// "table","otherwise"}. docs/value-maps.md says what each does.
class Scalar {
 public:
  Scalar() = default;
  Scalar(Address address, NumberType type) : address_(std::move(address)), type_(type) {}
  /// Leaves it to the caller to refuse unknown keys. A mistake is recorded in the node's document.
  [[nodiscard]] static Scalar read(const JsonNode& node, const MapContext& context);

  /// Null if a pointer on the way is null.
  absl::StatusOr<Reading> get(Memory& memory, const RecordPlace& record = {}) const;
  /// Stores a number so that get() gives it back; bits outside the mask stay. A table is ignored.
  absl::Status set(Memory& memory, WideInteger number, const RecordPlace& record = {}) const;

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] const NumberType& type() const { return type_; }
  /// The same kind of value somewhere else.
  [[nodiscard]] Scalar at(Address address) const;
  [[nodiscard]] bool is_boolean() const { return is_boolean_; }
  /// Whether it can be this JSON value, which is not a number.
  [[nodiscard]] bool can_be(std::string_view json) const;

 private:
  struct Result {
    WideInteger number = 0;
    std::string text;
  };
  static Result read_result(const JsonNode& node);
  void read_form(const JsonNode& node);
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
  std::vector<std::pair<WideInteger, Result>> table_;  // Sorted.
  std::optional<Result> otherwise_;
  std::string place_;
};

/// The "address" or the "offset" of a value.
[[nodiscard]] Address read_location(const JsonNode& node, const MapContext& context);

}  // namespace lockstep
