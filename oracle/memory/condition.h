#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/memory/scalar.h"

namespace lockstep {

/// A test on memory: a value ("path", or the keys of a Scalar) with any of "equals", "not", "in",
/// "bit", "min" and "max"; or "all", "any" or "none" of a list of conditions.
class Condition {
 public:
  /// The value that a "path" names, if there is one.
  using PathFinder = std::function<std::optional<Scalar>(const std::string&)>;

  /// A mistake is recorded in the node's document.
  [[nodiscard]] static Condition read(const JsonNode& node, const MapContext& context,
                                      const PathFinder& find = {});

  absl::StatusOr<bool> holds(Memory& memory, const RecordPlace& record = {}) const;

 private:
  enum class Kind : std::uint8_t { all, any, none, value };
  struct Operand {
    WideInteger number = 0;
    std::string text;
    std::optional<Address> address;
  };

  void read_tests(const JsonNode& node, const MapContext& context);
  [[nodiscard]] Operand read_operand(const JsonNode& node, const MapContext& context) const;
  absl::StatusOr<bool> value_passes(Memory& memory, const RecordPlace& record) const;
  static absl::StatusOr<bool> is_among(const Reading& reading, const std::vector<Operand>& operands,
                                       Memory& memory, const RecordPlace& record);

  Kind kind_ = Kind::all;
  std::vector<Condition> parts_;
  Scalar value_;
  std::vector<Operand> wanted_;
  std::vector<Operand> unwanted_;
  std::optional<int> bit_;
  std::optional<WideInteger> low_;
  std::optional<WideInteger> high_;
};

/// The value that a "path" node names. A mistake is recorded in the node's document.
[[nodiscard]] Scalar find_by_path(const JsonNode& path, const Condition::PathFinder& find);

}  // namespace lockstep
