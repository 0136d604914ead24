#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/memory/value_map.h"

namespace lockstep::target {

/// A stopped program, as commands and hooks act on it.
class Machine : public Memory {
 public:
  virtual absl::Status write_register(const std::string& name, const NumberType& type,
                                      WideInteger number) = 0;
  /// Sets what "$NAME" gives; nothing makes it null.
  virtual void remember(const std::string& name, std::optional<std::uint64_t> value) = 0;
};

/// A number that a profile gives: a literal, "seed", an address expression or {"c": ...}.
class Expression {
 public:
  /// A mistake is recorded in the node's document.
  [[nodiscard]] static Expression read(const JsonNode& node, const MapContext& context);
  explicit Expression(WideInteger literal) : literal_(literal) {}

  absl::StatusOr<WideInteger> evaluate(Memory& memory) const;

 private:
  WideInteger literal_;
  std::optional<Address> address_;
  std::string place_;
};

/// Where a profile puts a number: in memory, or in a register.
class Destination {
 public:
  /// Leaves it to the caller to refuse unknown keys. A mistake is recorded in the node's document.
  [[nodiscard]] static Destination read(const JsonNode& node, const MapContext& context);

  absl::Status write(WideInteger number, Machine& machine) const;
  [[nodiscard]] const Scalar& scalar() const { return scalar_; }

 private:
  Scalar scalar_;
  std::string register_;
  std::string place_;
};

/// An item of a "write" list: a number or a string of bytes, perhaps under a condition.
class Write {
 public:
  /// A mistake is recorded in the node's document.
  [[nodiscard]] static std::vector<Write> read_list(const JsonNode& node, const ValueMap& map);
  static absl::Status apply_all(const std::vector<Write>& writes, Machine& machine);

 private:
  void read_bytes(const JsonNode& node, const MapContext& context);
  absl::Status write_bytes(Machine& machine) const;

  std::optional<Condition> condition_;
  Destination destination_;
  std::optional<Address> bytes_at_;
  std::vector<Expression> numbers_;  // The one value, or else the bytes.
  std::string place_;
};

}  // namespace lockstep::target
